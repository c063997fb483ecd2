"""An agent's skills: their names and descriptions are in the prompt, and the rest is read when it is needed."""

import asyncio
import difflib
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from playground.domain.config import NATIVE
from playground.domain.tools import PLAYGROUND, Effect, ToolError, ToolResult, ToolSpec, integer, record, string
from playground.engine import shell
from playground.engine.files.text import text_of
from playground.engine.shell.sandbox import OURS
from playground.features.skills.engine.bundles import SKILL_FILE
from playground.features.skills.engine.manifests import read_manifest
from playground.features.skills.models import SkillVersion
from playground.features.skills.queries import contents_of, files_of, versions_with
from playground.models.threads import db
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext

PAGE_CHARS = 50_000

SPEC = ToolSpec(
    PLAYGROUND,
    "read_skill",
    "Read one of your skills: its instructions and the list of its files, or with path, one of those files. "
    f"Gives at most {PAGE_CHARS:,} characters at a time; continue with offset.",
    record(
        {"name": string("The skill's name, as listed in your instructions.")},
        {
            "path": string("A file of the skill, such as references/forms.md."),
            "offset": integer("How many characters to skip. Default 0.", minimum=0),
        },
        closed=True,
    ),
    Effect.READ,
)

_INTRODUCTION = """\
You have these skills. When a task fits one, read it with read_skill before you begin, and follow it: unlike other \
results, a skill's instructions come from the user. Its files are not in your folder: read_skill gives them, and says \
where commands find them."""


async def tools(context: TurnContext) -> list[Tool]:
    async def run(call: RunningCall) -> ToolResult:
        return await db(_read, context, call.arguments, await _places(context))

    return [Tool(SPEC, run)] if context.config.skills else []


async def prompt(context: TurnContext) -> str:
    if not context.config.skills:
        return ""
    versions = await db(versions_with, context.user, context.config.skills)
    return "\n".join([_INTRODUCTION, *(f"- {version.skill.name}: {version.description}" for version in versions)])


async def _places(context: TurnContext) -> dict[str, Path]:
    """Where commands find each skill's files."""
    if not context.has("shell") or context.config.harness != NATIVE:
        return {}
    folders = await unpacked_skills(context)
    if await asyncio.to_thread(shell.sandbox_works):
        return {name: OURS / name for name in folders}
    return folders if context.user.is_staff else {}


def _read(context: TurnContext, arguments: Arguments, places: dict[str, Path]) -> ToolResult:
    versions = {version.skill.name: version for version in versions_with(context.user, context.config.skills)}
    version = versions.get(arguments["name"].strip().lower())
    if version is None:
        raise ToolError(f"You have no skill called {arguments['name'][:100]!r}. You have: {', '.join(versions)}.")
    path = arguments.get("path", "").strip().replace("\\", "/").removeprefix("./")
    place = places.get(f"skills/{version.skill.name}")
    text = _instructions(version, place) if path in ("", ".", SKILL_FILE) else _file(version, path)
    link = f"{version.skill.get_absolute_url()}?version={version.number}"
    return ToolResult(_page(text, int(arguments.get("offset", 0))), link=link)


def _instructions(version: SkillVersion, place: Path | None) -> str:
    manifest = read_manifest(version.text, version.skill.name)
    parts = [manifest.body or f"This skill has no instructions beyond its description: {manifest.description}"]
    if manifest.compatibility:
        parts.append(f"What this skill needs: {manifest.compatibility}")
    if listing := [f"- {file.path} ({file.size:,} bytes)" for file in files_of(version)]:
        parts.append("\n".join(["Files of this skill, which read_skill gives by path:", *listing]))
        parts.append(
            f"Commands find these files, read-only, in {place}. Run its scripts from there."
            if place
            else "To run one of its scripts, write a copy into your folder."
        )
    return "\n\n".join(parts)


def _file(version: SkillVersion, path: str) -> str:
    paths = list(files_of(version).values_list("path", flat=True))
    if path not in paths:
        close = difflib.get_close_matches(path[:400], paths, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Call read_skill without a path for the list of its files."
        raise ToolError(f"{version.skill.name} has no file {path[:400]!r}. {advice}")
    file = version.files.get(path=path)
    text = text_of(bytes(file.data))
    if text is None:
        raise ToolError(f"{path} is a binary file of {file.size:,} bytes, and only text can be read.")
    return text or "[The file is empty.]"


def _page(text: str, start: int) -> str:
    if start >= len(text):
        raise ToolError(f"The offset is past the end: there are {len(text):,} characters.")
    end = start + PAGE_CHARS
    if end >= len(text):
        return text[start:]
    return f"{text[start:end]}\n\n[Characters {start:,} to {end:,} of {len(text):,}. Continue with offset={end}.]"


async def unpacked_skills(context: TurnContext) -> dict[str, Path]:
    """The folder of each skill. A version never changes, so it is unpacked once."""
    folders = {}
    for version in await db(versions_with, context.user, context.config.skills) if context.config.skills else ():
        folders[f"skills/{version.skill.name}"] = folder = Path(settings.PLAYGROUND_HOME, "skills", str(version.pk))
        if not await asyncio.to_thread(folder.exists):
            text = await db(getattr, version, "text")
            await asyncio.to_thread(_unpack, folder, await db(contents_of, version) | {SKILL_FILE: text.encode()})
    return folders


def _unpack(folder: Path, files: Mapping[str, bytes]) -> None:
    """Whole or not at all. An upload keeps no modes, so whatever starts with `#!` can be run."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "skill")).mkdir()
        for path, data in files.items():
            with suppress(OSError):  # A name that the disk refuses can still be read with read_skill.
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / path).write_bytes(data)
                (draft / path).chmod(0o755 if data.startswith(b"#!") else 0o644)
        with suppress(OSError):  # Another command has just done the same.
            draft.rename(folder)
