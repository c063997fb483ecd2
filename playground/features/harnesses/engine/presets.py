"""What we know of each outside harness, and whether it is installed and signed in. Nothing is started to find out."""

import json
import os
import shutil
import sys
import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from playground.domain.shapes import object_at
from playground.engine.providers.catalog import PROVIDERS

ADAPTERS = "npm install -g "
BASICS = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_*", "SSH_AUTH_SOCK"),
    *("*_PROXY", "*_proxy", "SSL_CERT_*", "NODE_EXTRA_CA_CERTS"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"),
)


@dataclass(frozen=True)
class Profile:
    """A preset, or a command that staff added. The defaults describe an agent that we know nothing about."""

    slug: str
    name: str
    command: tuple[str, ...]
    env: dict[str, str] = field(default_factory=dict, repr=False)
    about: str = "An ACP agent that staff added. It uses its own model and tools."
    also_needs: tuple[str, ...] = ()
    """Programs that the command starts."""
    install: str = ""
    sign_in: str = ""
    home: tuple[str, str] = ("", "")
    """The variable that moves the user's own configuration, and where that is otherwise."""
    logins: tuple[str, ...] = ()
    """Files in that folder, any of which means that the user has signed in."""
    keys: tuple[str, ...] = ()
    """Patterns of variables that sign it in."""
    inherits: tuple[str, ...] = ()
    """Patterns of the server's other variables that it may see."""
    providers: tuple[str, ...] = ()
    """Whose models we can ask it to use. With none, it always picks its own."""
    ask_mode: str = ""
    """The session mode in which it asks the most."""
    ungated: str = (
        "Only the calls that it asks about pass the gate. Any other that it reports is marked “ran without asking”."
    )
    hooked: bool = False
    """Its commands reach the gate through Codex's hooks."""
    notes: Literal["interrupt", "file", "prompt", "later"] = "later"
    """How a denial's note reaches its model: as a prompt, at once or when it ends; by a file; with the next message."""


CLAUDE = Profile(
    slug="claude",
    name="Claude Code",
    command=("claude-agent-acp",),
    about="Anthropic's coding agent.",
    install=ADAPTERS + "@agentclientprotocol/claude-agent-acp@0.101.0",
    sign_in="claude-agent-acp --cli auth login",
    home=("CLAUDE_CONFIG_DIR", ".claude"),
    logins=(".credentials.json",),
    keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*"),
    inherits=("ANTHROPIC_*", "CLAUDE_*", "DISABLE_*"),
    providers=("anthropic",),
    ask_mode="default",
    ungated="",
    notes="interrupt",
)
CODEX = Profile(
    slug="codex",
    name="Codex",
    command=("codex-acp",),
    about="OpenAI's coding agent.",
    install=ADAPTERS + "@agentclientprotocol/codex-acp@2.13.0",
    sign_in="codex-acp cli login",
    home=("CODEX_HOME", ".codex"),
    logins=("auth.json",),
    keys=("OPENAI_API_KEY",),
    inherits=("CODEX_*",),
    providers=("openai",),
    ask_mode="read-only",
    ungated="",
    hooked=True,
    notes="prompt",
)
PI = Profile(
    slug="pi",
    name="Pi",
    command=("pi-acp",),
    about="A small open coding agent for models of any provider.",
    also_needs=("pi",),
    install=ADAPTERS + "pi-acp@0.0.34 @earendil-works/pi-coding-agent@1.10.0",
    sign_in="pi-acp --terminal-login",
    home=("PI_CODING_AGENT_DIR", ".pi/agent"),
    logins=("auth.json", "models.json"),
    keys=("*_API_KEY",),
    inherits=("PI_*", "npm_config_*"),
    providers=tuple(PROVIDERS),
    ungated="",
    notes="file",
)
PRESETS = {profile.slug: profile for profile in (CLAUDE, CODEX, PI)}


def environment(profile: Profile) -> dict[str, str]:
    """Its shell can read whatever it is given, so the server's own secrets stay out."""
    return variables_matching((*BASICS, *profile.keys, *profile.inherits)) | profile.env


def missing_program(profile: Profile) -> str:
    path = environment(profile).get("PATH")
    programs = (profile.command[0], *profile.also_needs)
    return next((program for program in programs if not shutil.which(program, path=path)), "")


def not_installed(profile: Profile) -> tuple[str, str] | None:
    """A headline and the fix."""
    if not (program := missing_program(profile)):
        return None
    fix = f"Run `{profile.install}`." if profile.install else "Install it, or add the harness with another command."
    return f"{profile.name} is not installed", f"`{program}` was not found on the server. {fix}"


def user_folder(profile: Profile) -> Path:
    variable, default = profile.home
    return Path(os.environ.get(variable) or Path.home() / default)


def is_signed_in(profile: Profile) -> bool | None:
    """None where only starting it would tell."""
    if not profile.sign_in:
        return None
    folder = user_folder(profile)
    if any(variables_matching(profile.keys).values()) or any(_has_content(folder / name) for name in profile.logins):
        return True
    if (profile is CODEX and codex_has_own_provider()) or (profile is CLAUDE and claude_has_login()):
        return True
    # On macOS, Claude keeps its login in the keychain.
    return None if profile is CLAUDE and sys.platform == "darwin" else False


def claude_has_login() -> bool:
    """Its file of credentials also holds those of MCP servers. On macOS only the account's name is in a file."""
    if _keys_in(user_folder(CLAUDE) / CLAUDE.logins[0]) - {"mcpOAuth"}:
        return True
    state = Path(os.environ.get(CLAUDE.home[0]) or Path.home()) / ".claude.json"
    return sys.platform == "darwin" and "oauthAccount" in _keys_in(state)


def codex_has_own_provider() -> bool:
    return codex_settings().get("model_provider", "openai") != "openai"


def codex_settings() -> dict[str, object]:
    try:
        return tomllib.loads((user_folder(CODEX) / "config.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def variables_matching(patterns: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if any(fnmatchcase(name, each) for each in patterns)}


def _keys_in(path: Path) -> set[str]:
    try:
        return {key for key, value in object_at(json.loads(path.read_bytes())).items() if value}
    except (OSError, ValueError):
        return set()


def _has_content(path: Path) -> bool:
    try:
        return path.stat().st_size > len("{}\n")
    except OSError:
        return False
