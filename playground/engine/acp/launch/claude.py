"""Claude takes everything as options of its session."""

from playground.engine.acp.setup import WAIT_SECONDS, Launch, Setup
from playground.engine.acp.shapes import Json


def adjust(setup: Setup, launch: Launch) -> None:
    options: Json = {
        "tools": setup.builtins(files=["Read", "Grep", "Glob", "Write", "Edit"], shell=["Bash"]),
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
        "ENABLE_TOOL_SEARCH": "false",
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    if endpoint := setup.endpoint:
        given = {
            "ANTHROPIC_MODEL": setup.model,
            "ANTHROPIC_API_KEY": endpoint.api_key,
            "ANTHROPIC_BASE_URL": endpoint.base_url,
        }
        if endpoint.api_key or endpoint.base_url:
            # A stored key and its address go together: neither is paired with the server's own.
            for name in (*given, "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"):
                launch.env.pop(name, None)
        launch.env |= {name: value for name, value in given.items() if value}
