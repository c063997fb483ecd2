"""Codex reads its rules from its home folder, so it gets a home of ours that borrows the user's login."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from playground.engine.acp.checks import codex_settings, user_folder
from playground.engine.acp.commands import READERS
from playground.engine.acp.setup import WAIT_SECONDS, Launch, Setup
from playground.engine.acp.shapes import Json, object_at, text_at

# Codex has no switch to ask about every command, only rules for named programs.
ASK_BEFORE = (
    *READERS,
    *("awk", "base64", "cut", "diff", "echo", "env", "file", "find", "git", "jq", "less", "more", "od", "printenv"),
    *("printf", "pwd", "sort", "stat", "strings", "tac", "tar", "tr", "tree", "uniq", "wc", "xargs", "xxd"),
    *("bash", "sh", "zsh", "/bin/bash", "/bin/sh", "/bin/zsh", "/usr/bin/bash", "/usr/bin/zsh"),
    *("node", "perl", "python", "python3", "ruby", "sqlite3"),
)
KEY = "PLAYGROUND_MODEL_KEY"


def adjust(setup: Setup, launch: Launch) -> None:
    home = setup.folder / "codex"
    _furnish(home, user_folder(setup.profile))
    own = codex_settings()
    servers = {name: {"enabled": False} for name in object_at(own, "mcp_servers")}
    config: Json = {
        "mcp_servers": servers | {server["name"]: _server(server) for server in launch.servers},
        "features": {"plugins": False, "apps": False, "hooks": False, "multi_agent": False, "goals": False},
        "web_search": "disabled",
        "check_for_update_on_startup": False,
        "shell_environment_policy": {"ignore_default_excludes": False},
    }
    if setup.model:
        config["model"] = setup.model
    provider = text_at(own, "model_provider")
    variable = text_at(own, "model_providers", provider, "env_key")
    if variable in os.environ:
        launch.env[variable] = os.environ[variable]
    key, address = _access(setup, signed_in=provider not in ("", "openai") or (home / "auth.json").exists())
    if key or address:
        ours = {"name": "Playground", "base_url": address or "https://api.openai.com/v1", "wire_api": "responses"}
        config |= {"model_provider": "playground", "model_providers": {"playground": ours | {"env_key": KEY}}}
        launch.env[KEY] = key or "none"
    launch.env |= {"CODEX_HOME": str(home), "CODEX_CONFIG": json.dumps(config), "NO_BROWSER": "1"}
    launch.env["INITIAL_AGENT_MODE"] = setup.profile.ask_mode
    launch.servers = []


def _access(setup: Setup, *, signed_in: bool) -> tuple[str, str]:
    """A stored key comes first, then Codex's own login, then the server's variables."""
    if stored := setup.stored:
        return stored.key, stored.url
    if signed_in or not os.environ.get("OPENAI_API_KEY"):
        return "", ""
    return os.environ["OPENAI_API_KEY"], os.environ.get("OPENAI_BASE_URL", "")


def _furnish(home: Path, theirs: Path) -> None:
    (home / "rules").mkdir(parents=True, exist_ok=True)
    rules = (f'prefix_rule(pattern=[{json.dumps(program)}], decision="prompt")\n' for program in ASK_BEFORE)
    (home / "rules" / "default.rules").write_text("".join(rules))
    for name in ("config.toml", "auth.json"):
        (home / name).unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.copyfile(theirs / "config.toml", home / "config.toml")
    # A link, because a copy would spend the refresh token and sign the user out.
    if (theirs / "auth.json").exists():
        (home / "auth.json").symlink_to(theirs / "auth.json")


def _server(server: Json) -> Json:
    return {
        "command": server["command"],
        "args": server["args"],
        "env": {variable["name"]: variable["value"] for variable in server["env"]},
        "enabled": True,
        "required": True,
        "default_tools_approval_mode": "prompt",
        "tool_timeout_sec": WAIT_SECONDS,
    }
