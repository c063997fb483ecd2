"""Claude takes everything as options of its session."""

from playground.engine.acp.setup import WAIT_SECONDS, Launch, Setup
from playground.engine.acp.shapes import Json

PLANNING = ["TaskCreate", "TaskUpdate", "TaskList"]


def adjust(setup: Setup, launch: Launch) -> None:
    options: Json = {
        "tools": setup.builtins(files=["Read", "Grep", "Glob", "Write", "Edit"], shell=["Bash"]) + PLANNING,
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
    if stored := setup.stored:
        # A stored key and its address go together: neither is paired with the server's own.
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"):
            launch.env.pop(name, None)
        launch.env["ANTHROPIC_API_KEY"] = stored.key or "none"
        launch.env |= {} if stored.is_official else {"ANTHROPIC_BASE_URL": stored.url}
