"""A setup in a few words for each of the panel's sections."""

from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.text import counted
from playground.engine.acp.presets import PRESETS
from playground.queries.catalog import app_names

TOOLSETS = {
    "files": ("Files", "Read, search and change files in its folder."),
    "shell": ("Shell", "Run commands."),
    "ask": ("Questions", "Ask you questions and show you forms."),
    "notes": ("Notes", "Read and change your pages and databases."),
    "platform": ("Platform", "Read and change its own setup, test itself, and set up triggers."),
}
MODES = {
    "allow_reads": ("Allow reads", "Reads run at once. Anything else waits for you."),
    "ask": ("Ask", "Every call waits for you."),
    "allow": ("Allow", "Calls run without asking, commands and changes included."),
    "deny": ("Deny", "Every call is refused."),
}


def summaries_of(config: AgentConfig) -> dict[str, str]:
    rules, folders = config.permissions.rules, config.sandbox.folders
    tools = [*(TOOLSETS[name][0] for name in config.toolsets), *app_names(config.apps).values()]
    return {
        "instructions": " ".join(config.instructions[:400].split())[:80] or "None",
        "model": _model(config),
        "tools": _joined(", ".join(tools) or "No tools", config.workspace),
        "skills": counted(len(config.skills), "skill") if config.skills else "None",
        "permissions": _joined(MODES[config.permissions.mode][0], counted(len(rules), "rule") if rules else ""),
        "sandbox": _joined(
            "Network on" if config.sandbox.network else "No network",
            counted(len(folders), "extra folder") if folders else "",
        ),
        "starters": counted(len(config.starters), "prompt") if config.starters else "None",
    }


def _model(config: AgentConfig) -> str:
    if config.harness == NATIVE:
        return "Demo, not a language model" if config.model == DEMO else config.model
    harness = PRESETS[config.harness].name if config.harness in PRESETS else config.harness
    return _joined(harness, "its own model" if config.model == DEMO else config.model)


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
