"""A program that matches one regular expression against texts, one JSON line in and one out.

A regular expression can run for years while it holds the interpreter's lock, and only a process can be killed.
It starts for every search, so it imports nothing of the project.
"""

import json
import re
import signal
import sys
from unicodedata import normalize


def main() -> None:
    pattern, flags, seconds = json.loads(input())
    if sys.platform != "win32":
        signal.alarm(seconds)  # Ends us even if the server died first.
    try:
        # An accent may be one character or two, which look the same.
        search = re.compile(normalize("NFC", pattern), flags).search
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        print(json.dumps(str(error)), flush=True)
        return
    print("null", flush=True)
    for request in sys.stdin:
        lines = normalize("NFC", json.loads(request)).split("\n")
        hits = [(index, found.start()) for index, found in enumerate(map(search, lines)) if found]
        print(json.dumps(hits), flush=True)


if __name__ == "__main__":
    main()
