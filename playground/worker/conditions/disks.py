"""The disk under the playground's home, or under a workspace elsewhere, is nearly full."""

import asyncio
import shutil
from pathlib import Path

from django.conf import settings

from playground.domain.conditions import Finding
from playground.models.threads import db
from playground.queries.conditions import Setup, setups_in_use

LOW_BYTES = 1_000_000_000
LOW_SHARE = 0.1
"""A disk is nearly full when its free space is under both, so that a small volume is not always in trouble."""


async def check() -> list[Finding]:
    chosen = [setup for setup in await db(setups_in_use) if setup.config.workspace]
    return await asyncio.to_thread(_findings, Path(settings.PLAYGROUND_HOME), chosen)


def _findings(home: Path, setups: list[Setup]) -> list[Finding]:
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
