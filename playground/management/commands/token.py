from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from playground.actions.accounts import create_token, ensure_user
from playground.management.database import prepare_database


class Command(BaseCommand):
    help = "Print a new API token, alone on standard output."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", metavar="NAME", help="Whose token; a new name makes a user. Default: the owner.")

    def handle(self, *args: Any, user: str | None, **options: Any) -> None:
        owner = prepare_database()
        self.stdout.write(create_token(owner if user is None else ensure_user(user)))
