"""A workspace that the user chose has gone. An agent's own folder is simply made again."""

import asyncio
import os
import stat
from pathlib import Path

from playground.domain.conditions import Finding
from playground.models.threads import db
from playground.queries.conditions import Setup, setups_in_use


async def check() -> list[Finding]:
    chosen = [setup for setup in await db(setups_in_use) if setup.config.workspace]
    # Not on the database's thread: a lost network mount can block for minutes.
    return await asyncio.to_thread(_findings, chosen) if chosen else []


def _findings(setups: list[Setup]) -> list[Finding]:
    faults = {folder: _fault(Path(folder)) for folder in {setup.config.workspace for setup in setups}}
    return [
        Finding(*fault, agent_id=setup.agent_id, subject=setup.config.workspace)
        for setup in setups
        if (fault := faults[setup.config.workspace])
    ]


def _fault(folder: Path) -> tuple[str, str] | None:
    fix = "or choose another folder for the agent."
    try:
        if stat.S_ISDIR(folder.stat().st_mode):
            os.scandir(folder).close()
            return None
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        return "The workspace can’t be opened", f"{folder}: {error.strerror}. Let the server read it, {fix}"
    return "The workspace is missing", f"There is no folder {folder}. Put it back, {fix}"
