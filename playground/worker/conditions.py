"""Runs the background checks whose findings the banner shows, and holds those of the core."""

import asyncio
import logging
import os
import shutil
import stat
from collections.abc import Awaitable, Callable
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from playground.actions.conditions import clear_other_sources, set_conditions
from playground.domain.conditions import Finding
from playground.domain.feature import installed
from playground.models.threads import db
from playground.queries.agents import broken_rules
from playground.queries.conditions import Setup, setups_in_use

logger = logging.getLogger(__name__)

LIMIT_SECONDS = 20
MOST_CHECKED = 200
FIX = "Replace it under Permissions, in Build mode."
LOW_BYTES = 1_000_000_000
LOW_SHARE = 0.1
"""A disk is nearly full when its free space is under both, so that a small volume is not always in trouble."""


async def check_conditions() -> None:
    checks = installed().conditions
    await asyncio.gather(*map(_run, checks, checks.values()))
    await db(clear_other_sources, list(checks))


async def _run(source: str, check: Callable[[], Awaitable[list[Finding]]]) -> None:
    """A check that fails has learned nothing, so its conditions stay as they were. The others go on."""
    try:
        async with asyncio.timeout(LIMIT_SECONDS):
            findings = await check()
        await db(set_conditions, source, findings)
    except Exception:
        logger.exception("The %s check failed", source)


def rule_findings() -> list[Finding]:
    """A stored rule that should hold a tool back matches nothing, so that tool runs as if there were no rule."""
    ruled = [setup for setup in setups_in_use() if setup.config.permissions.rules]
    users = User.objects.in_bulk({setup.user_id for setup in ruled})
    findings = []
    for setup in ruled:
        strict = [key for key, rule in setup.config.permissions.rules.items() if rule != "allow"]
        if broken := next(broken_rules(users[setup.user_id], setup.config, strict[:MOST_CHECKED]), None):
            findings.append(Finding("A permission rule does nothing", f"{broken} {FIX}", setup.agent_id))
    return findings


async def check_disks() -> list[Finding]:
    """The disk under the playground's home, or under a workspace elsewhere, is nearly full."""
    chosen = [setup for setup in await db(setups_in_use) if setup.config.workspace]
    return await asyncio.to_thread(_disk_findings, Path(settings.PLAYGROUND_HOME), chosen)


def _disk_findings(home: Path, setups: list[Setup]) -> list[Finding]:
    findings = []
    home_device = _device_if_low(home)
    if home_device is not None:
        detail = "Sessions can’t be saved once it fills. Free some space on the disk that holds PLAYGROUND_HOME."
        findings.append(Finding("The server’s disk is nearly full", detail))
    devices = {folder: _device_if_low(Path(folder)) for folder in {setup.config.workspace for setup in setups}}
    for setup in setups:
        if devices[setup.config.workspace] not in (None, home_device):
            detail = f"Files can’t be written once it fills. Free some space in {setup.config.workspace}."
            findings.append(Finding("The workspace’s disk is nearly full", detail, agent_id=setup.agent_id))
    return findings


def _device_if_low(folder: Path) -> int | None:
    try:
        usage = shutil.disk_usage(folder)
        return folder.stat().st_dev if usage.free < min(LOW_BYTES, usage.total * LOW_SHARE) else None
    except OSError:
        return None  # A missing folder is another check's finding.


async def check_workspaces() -> list[Finding]:
    """A workspace that the user chose has gone. An agent's own folder is simply made again."""
    chosen = [setup for setup in await db(setups_in_use) if setup.config.workspace]
    # Not on the database's thread: a lost network mount can block for minutes.
    return await asyncio.to_thread(_workspace_findings, chosen) if chosen else []


def _workspace_findings(setups: list[Setup]) -> list[Finding]:
    faults = {folder: _folder_fault(Path(folder)) for folder in {setup.config.workspace for setup in setups}}
    return [
        Finding(*fault, agent_id=setup.agent_id, subject=setup.config.workspace)
        for setup in setups
        if (fault := faults[setup.config.workspace])
    ]


def _folder_fault(folder: Path) -> tuple[str, str] | None:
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
