"""The `playground` command."""

import os
import sys
import tempfile

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from playground.home import create_home

USAGE = """\
usage: playground COMMAND [options]

  serve             Start the playground and print a sign-in link
  token             Print a new API token
  worker            Run turns from PostgreSQL
  prune             Delete sessions that have been idle for long
  move_to_postgres  Copy the SQLite database into PostgreSQL

`playground COMMAND --help` shows a command's options. `playground help` adds Django's own commands.
"""
# These look only at the code, and should leave the user's data folder alone.
HOMELESS = {"check", "help", "makemigrations", "version", "--version"}


def main() -> None:
    # The shell may still name the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "playground.settings"
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE, end="")
    elif sys.argv[1] in HOMELESS or "--help" in sys.argv:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.setdefault("PLAYGROUND_HOME", scratch)
            execute_from_command_line()
    else:
        _open_home()
        execute_from_command_line()


def _open_home() -> None:
    try:
        create_home(settings.PLAYGROUND_HOME)
        str(settings.SECRET_KEY)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Can't use {settings.PLAYGROUND_HOME} as PLAYGROUND_HOME: {error}")
