#!/usr/bin/env python3
"""The same entry point as the installed `playground` command."""

from playground.cli import main

if __name__ == "__main__":
    main()
