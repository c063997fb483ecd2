"""Puts each preset into the setting in which it asks the most, without touching the user's own files."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from playground.domain.shapes import Json, object_at, text_at
from playground.engine.providers.addresses import address_of, missing_key
from playground.engine.providers.catalog import split_model
from playground.features.harnesses.engine import presets
from playground.features.harnesses.engine.hook_gate import hook_settings
from playground.features.harnesses.engine.setup import WAIT_SECONDS, HarnessError, Setup

CLAUDE_PLANNING = ["TaskCreate", "TaskUpdate", "TaskList"]
CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_*",),
    "CLAUDE_CODE_USE_MANTLE": ("AWS_*",),
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": ("AWS_*",),
    "CLAUDE_CODE_USE_VERTEX": (
        *("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT", "CLOUDSDK_*"),
        *("CLOUD_ML_REGION", "VERTEX_REGION_*"),
    ),
    "CLAUDE_CODE_USE_FOUNDRY": ("AZURE_CLIENT_*", "AZURE_TENANT_ID", "AZURE_FEDERATED_*", "AZURE_AUTHORITY_HOST"),
}
"""Each switch, and the variables with which Claude then signs in. Its shell can read them, so they go only then."""
# The user's settings that would run something without the gate, or clash with a server of ours.
CODEX_LEFT_OUT = ("mcp_servers", "hooks", "notify", "plugins", "projects")
# No hook hears of what is typed into a terminal, so a command gets none.
CODEX_FEATURES_OFF = ("plugins", "apps", "multi_agent", "goals", "unified_exec_tty")
CODEX_SERVER = {"enabled": True, "required": True, "default_tools_approval_mode": "prompt"}
PI_EXTENSION = Path(__file__).with_name("pi_extension.js")
PI_PROTOCOLS = {
    "anthropic": "anthropic-messages",
    "responses": "openai-responses",
    "chat": "openai-completions",
    "google": "google-generative-ai",
}
KNOWN_TO_PI = ("anthropic", "openai", "google", "openrouter")
KEY = "PLAYGROUND_MODEL_KEY"


@dataclass
class Launch:
    env: dict[str, str]
    servers: dict[str, Json]
    """Our MCP servers by name, each with its `command`, `args` and `env`."""
    cwd: str
    meta: Json = field(default_factory=dict)
    has_instructions: bool = False
    """They reach the harness by a way of its own."""
    proof: Path | None = None
    """A file that appears once the harness has loaded our gate."""


def prepare(setup: Setup, servers: dict[str, Json]) -> Launch:
    launch = Launch(presets.environment(setup.profile), servers, str(setup.workspace))
    if adjust := ADJUSTERS.get(setup.profile.slug):
        setup.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        adjust(setup, launch)
    return launch


def _claude(setup: Setup, launch: Launch) -> None:
    """Claude takes everything as options of its session."""
    options: Json = {
        "tools": setup.builtins(files=["Read", "Grep", "Glob", "Write", "Edit"], shell=["Bash"]) + CLAUDE_PLANNING,
        "settings": {"permissions": {"ask": ["*"]}},
        # Settings files can hold hooks and servers, which would run without passing the gate.
        "settingSources": [],
        "strictMcpConfig": True,
        "allowDangerouslySkipPermissions": False,
        "promptSuggestions": False,
    }
    launch.meta = {"claudeCode": {"options": options}}
    launch.env |= {
        "MCP_TOOL_TIMEOUT": str(WAIT_SECONDS * 1000),
        # Otherwise `@path` in a message reads that file, with no call and no request.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "ENABLE_TOOL_SEARCH": "false",
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    if setup.model:
        launch.env["ANTHROPIC_MODEL"] = setup.model
    _choose_claude_account(setup, launch.env)


def _choose_claude_account(setup: Setup, env: dict[str, str]) -> None:
    """A stored key comes first, then a cloud, then Claude's own login, and last the key of the server's native agents.

    Left to itself Claude takes any key before its login, and would bill it in place of the subscription.
    """
    clouds = [switch for switch in CLOUDS if env.get(switch, "").lower() in ("1", "true", "yes", "on")]
    if stored := setup.stored:
        # A key and its address go together: neither is paired with the server's own.
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", *CLOUDS):
            env.pop(name, None)
        env["ANTHROPIC_API_KEY"] = stored.key or "none"
        env |= {} if stored.is_official else {"ANTHROPIC_BASE_URL": stored.url}
    elif clouds:
        env.pop("ANTHROPIC_API_KEY", None)
        env |= presets.variables_matching(tuple(pattern for switch in clouds for pattern in CLOUDS[switch]))
    elif "ANTHROPIC_API_KEY" in env and (env.get("CLAUDE_CODE_OAUTH_TOKEN") or presets.claude_has_login()):
        del env["ANTHROPIC_API_KEY"]
        # The address was that key's, and must not be sent the login. A gateway's own token keeps it.
        if not env.get("ANTHROPIC_AUTH_TOKEN"):
            env.pop("ANTHROPIC_BASE_URL", None)


def _codex(setup: Setup, launch: Launch) -> None:
    """Codex keeps the trust in a hook in its home folder, so it gets a home of ours that borrows the user's login."""
    home = setup.folder / "codex"
    own = presets.codex_settings()
    _furnish_codex_home(home, own, presets.user_folder(setup.profile) / "auth.json")
    options = CODEX_SERVER | {"tool_timeout_sec": WAIT_SECONDS}
    config: Json = {
        "mcp_servers": {name: server | options for name, server in launch.servers.items()},
        "features": dict.fromkeys(CODEX_FEATURES_OFF, False) | {"hooks": True},
        "hooks": hook_settings(),
        "tools": {"update_plan": {"enabled": True}},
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
    key, address = _codex_access(setup, signed_in=provider not in ("", "openai") or (home / "auth.json").exists())
    if key or address:
        ours = {"name": "Playground", "base_url": address or "https://api.openai.com/v1", "wire_api": "responses"}
        config |= {"model_provider": "playground", "model_providers": {"playground": ours | {"env_key": KEY}}}
        launch.env[KEY] = key or "none"
    launch.env |= {"CODEX_HOME": str(home), "CODEX_CONFIG": json.dumps(config), "NO_BROWSER": "1"}
    launch.env["INITIAL_AGENT_MODE"] = setup.profile.ask_mode
    launch.servers = {}
    # A trusted folder's `.codex` may start programs and send files unasked. The adapter trusts the folder as it is
    # spelled here, and Codex looks it up without the slash, so it finds no trust.
    launch.cwd += "/"


def _codex_access(setup: Setup, *, signed_in: bool) -> tuple[str, str]:
    """A stored key comes first, then Codex's own login, then the server's variables."""
    if stored := setup.stored:
        return stored.key, stored.url
    if signed_in or not os.environ.get("OPENAI_API_KEY"):
        return "", ""
    return os.environ["OPENAI_API_KEY"], os.environ.get("OPENAI_BASE_URL", "")


def _furnish_codex_home(home: Path, settings: Json, login: Path) -> None:
    home.mkdir(parents=True, exist_ok=True)
    settings = settings | {"features": object_at(settings, "features") | {"hooks": True}}
    lines = (f"{_toml(key)} = {_toml(value)}\n" for key, value in settings.items() if key not in CODEX_LEFT_OUT)
    (home / "config.toml").write_text("".join(lines), encoding="utf-8")
    # A link, because a copy would spend the refresh token and sign the user out.
    (home / "auth.json").unlink(missing_ok=True)
    if login.exists():
        (home / "auth.json").symlink_to(login.absolute())


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _pi(setup: Setup, launch: Launch) -> None:
    """Pi has no gate of its own. A wrapper starts it with our extension, which reads the files written here."""
    _refuse_namesakes(setup, launch)
    options = {"exposure": "direct", "timeout": WAIT_SECONDS}
    servers = {name: server | options for name, server in launch.servers.items()}
    settings: Json = {"instructions": setup.instructions, "servers": servers}
    tools = setup.builtins(files=["read", "ls", "find", "grep", "write", "edit"], shell=["bash"])
    tools += [f"mcp__{name.replace('-', '_')}__*" for name in servers]
    # The workspace's own extensions stay out: the agent could have written them.
    flags = ["--extension", str(PI_EXTENSION), "--no-approve"]
    flags += ["--tools", ",".join(tools)] if tools else ["--no-tools", "--no-mcp"]
    flags += _pi_model(setup, launch, settings)
    program = launch.env.get("PI_ACP_PI_COMMAND") or shutil.which("pi", path=launch.env.get("PATH")) or "pi"
    (setup.folder / "pi.json").write_text(json.dumps(settings))
    launch.proof = setup.folder / "gate-loaded"
    launch.proof.unlink(missing_ok=True)
    launch.env |= {
        "PI_ACP_PI_COMMAND": str(_pi_wrapper(setup.folder, [program, *flags])),
        "PLAYGROUND_PI_FOLDER": str(setup.folder),
        "PI_SKIP_VERSION_CHECK": "1",
    }
    launch.servers, launch.has_instructions = {}, True


def _refuse_namesakes(setup: Setup, launch: Launch) -> None:
    """Pi prefers the user's server to ours, and its calls would then pass under our app's name and grants."""
    path = presets.user_folder(setup.profile) / "mcp.json"
    try:
        theirs = {name.replace("-", "_") for name in object_at(json.loads(path.read_bytes()), "mcpServers")}
    except (OSError, ValueError):
        return
    for name in launch.servers:
        if name.replace("-", "_") in theirs:
            fix = f"It would be used in place of the agent's. Rename it in {path}, or remove the app from the agent."
            raise HarnessError(f"Pi has its own MCP server called {name}", fix)


def _pi_model(setup: Setup, launch: Launch, settings: Json) -> list[str]:
    if not (endpoint := setup.endpoint):
        return []
    name = split_model(endpoint.model)[0].prefix.lower()
    if not missing_key(endpoint):  # otherwise Pi may have a login of its own
        address = address_of(endpoint)
        launch.env[KEY] = address.key or "none"
        config: Json = {"apiKey": f"${KEY}"}
        if not (address.is_official and name in KNOWN_TO_PI):
            name, protocol = "playground", address.provider.protocol
            url = address.url + ("/v1beta" if protocol == "google" else "")
            config |= {"baseUrl": url, "api": PI_PROTOCOLS[protocol], "models": [_unknown_model(setup.model)]}
        settings["provider"] = {"name": name, "config": config}
    return ["--provider", name, "--model", setup.model]


def _unknown_model(name: str) -> Json:
    free = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
    limits = {"contextWindow": 128_000, "maxTokens": 16_384}
    return {"id": name, "name": name, "reasoning": False, "input": ["text", "image"], "cost": free, **limits}


def _pi_wrapper(folder: Path, command: list[str]) -> Path:
    if sys.platform == "win32":
        path = folder / "pi.cmd"
        words = (word.replace('"', "").replace("%", "%%") for word in command)
        path.write_text("@" + " ".join(f'"{word}"' for word in words) + " %*")
    else:
        path = folder / "pi"
        path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        path.chmod(0o700)
    return path


ADJUSTERS: dict[str, Callable[[Setup, Launch], None]] = {"claude": _claude, "codex": _codex, "pi": _pi}
