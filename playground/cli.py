"""The `playground` command."""

import os
import sys
import tempfile
import tomllib
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, ManagementUtility

from playground.domain.errors import Refusal
from playground.domain.feature import Command, installed
from playground.server.home import create_home

USAGE = """\
usage: playground COMMAND [options]

  serve             Start the playground and print a sign-in link
  token             Print a new API token
  changepassword    Set a user's password
  worker            Run turns from PostgreSQL
  prune             Delete sessions that have been idle for long
  move_to_postgres  Copy the SQLite database into PostgreSQL
{added}
`playground COMMAND --help` shows a command's options. `playground --version` prints the version.
"""
# These look only at the code, and should leave the user's data folder alone.
HOMELESS = {"check", "help", "makemigrations"}


def main() -> None:
    # The shell may still name the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "playground.settings"
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        with _scratch_home():
            django.setup()
        added = "".join(f"  {name:<18}{command.help}\n" for name, command in installed().commands.items())
        print(USAGE.format(added=added), end="")
    elif sys.argv[1] in ("version", "--version"):
        print(_version())
    elif sys.argv[1] in HOMELESS or "--help" in sys.argv:
        with _scratch_home():
            Commands().execute()
    else:
        _open_home()
        Commands().execute()


@contextmanager
def _scratch_home() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("PLAYGROUND_HOME", scratch)
        yield


def _version() -> str:
    """A checkout is not installed, so it has no metadata."""
    if (project := Path(__file__).parents[1] / "pyproject.toml").exists() and project.with_name("manage.py").exists():
        return str(tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"])
    return metadata.version("django-agent-playground")


def _open_home() -> None:
    try:
        create_home(settings.PLAYGROUND_HOME)
        str(settings.SECRET_KEY)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Can't use {settings.PLAYGROUND_HOME} as PLAYGROUND_HOME: {error}")


class Commands(ManagementUtility):
    """Django's commands and our own, and those that features add."""

    def execute(self) -> None:
        try:
            super().execute()
        except Refusal as refusal:
            sys.exit(f"CommandError: {refusal}")

    def fetch_command(self, subcommand: str) -> BaseCommand:
        added = installed().commands.get(subcommand)
        return _FeatureCommand(added) if added else super().fetch_command(subcommand)


class _FeatureCommand(BaseCommand):
    requires_system_checks = []

    def __init__(self, added: Command) -> None:
        super().__init__()
        self.added, self.help = added, added.help

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.added.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from playground.management.database import prepare_database  # It needs models, which load after this module.

        self.added.run(prepare_database(), options)
