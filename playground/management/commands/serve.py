import errno
import os
import socket
import sys
import threading
import webbrowser
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, connection, connections
from django.urls import reverse
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout

from playground.actions.accounts import create_link, void_links
from playground.actions.agents import agent_for_workspace, create_starter_agent
from playground.engine.shell import why_no_sandbox
from playground.management.database import prepare_database
from playground.queries.agents import agents_of
from playground.server.assets import collect_assets

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(BaseCommand):
    help = "Start the playground and print a one-time sign-in link."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1.")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free port. Default: 8000.")
        parser.add_argument("--workspace", type=Path, metavar="DIR", help="Open an agent that works in this folder.")
        parser.add_argument("--no-browser", action="store_true", help="Print the link without opening it.")
        parser.add_argument("--no-worker", action="store_true", help="Leave turns to `worker` processes.")

    def handle(self, *args: Any, host: str, port: int, workspace: Path | None, **options: Any) -> None:
        host = host.strip("[]") or "127.0.0.1"
        if not 0 <= port <= 65535:
            raise CommandError(f"--port must be from 0 to 65535, not {port}.")
        if workspace and not (workspace := workspace.expanduser().resolve()).is_dir():
            raise CommandError(f"--workspace must be a folder, and {workspace} is not one.")
        # The machine's own names, which a teammate types to reach it.
        names = [socket.gethostname(), f"{socket.gethostname()}.local"] if host in EVERY_ADDRESS else [host]
        settings.PLAYGROUND_HOSTS.extend(names)

        with _sole_server():
            owner = prepare_database()
            if connection.vendor == "sqlite":
                void_links()
            collect_assets()
            secret = create_link(owner, _destination(owner, workspace))
            connections.close_all()
            self.serve(host, port, reverse("sign_in_link", args=[secret]), options)

    def serve(self, host: str, port: int, link_path: str, options: dict[str, Any]) -> None:
        def announce(bound_port: int) -> None:
            shown = EVERY_ADDRESS.get(host, host)
            local = f"http://{f'[{shown}]' if ':' in shown else shown}:{bound_port}"
            link = f"{settings.PLAYGROUND_ORIGIN or local}{link_path}"
            self.stdout.write(f"Agent Playground is running. Sign in with this link, which works once:\n\n  {link}\n\n")
            self.stdout.write(f"It listens on {host} port {bound_port}, with its data in {settings.PLAYGROUND_HOME}.")
            if options["no_worker"]:
                self.stdout.write("It runs no turns: they wait for a worker.")
            if fault := why_no_sandbox():
                self.stdout.write(f"There is no sandbox for commands. {fault}")
            self.stdout.write("Press Ctrl+C to stop it.")
            self.stdout.flush()
            if not options["no_browser"] and _has_browser():
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

        # Loaded by name and late: the application reads the collected files, and Daphne installs a reactor.
        application, server_class = (
            import_string(settings.ASGI_APPLICATION),
            import_string("playground.server.daphne.Server"),
        )
        server = server_class(application, host, port, worker=not options["no_worker"], on_ready=announce)
        try:
            server.run()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise CommandError(f"Port {port} is in use. Choose another with --port.") from None
            raise CommandError(f"Can't listen on {host} port {port}: {error.strerror or error}.") from None


@contextmanager
def _sole_server() -> Iterator[None]:
    """On SQLite a starting server takes over every unfinished turn, so a second one would run them twice."""
    if connection.vendor != "sqlite":
        yield
        return
    lock = FileLock(f"{connection.settings_dict['NAME']}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise CommandError(
            f"Another playground is already running from {settings.PLAYGROUND_HOME}. "
            "Stop it, or set PLAYGROUND_HOME to another folder."
        ) from None
    try:
        yield
        # A log that was left behind would be played over a backup that is later copied into the home.
        with suppress(DatabaseError), connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        lock.release()


def _destination(owner: User, workspace: Path | None) -> str:
    if not agents_of(owner).exists():
        create_starter_agent(owner)
    return reverse("agent_open", args=[agent_for_workspace(owner, workspace).pk]) if workspace else reverse("overview")


def _has_browser() -> bool:
    """With no desktop, `webbrowser` would start a text browser in this terminal and spend the link."""
    return sys.platform != "linux" or any(os.environ.get(name) for name in ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"])
