"""Reading and changing the agent's own setup, and naming things."""

from typing import Any, get_args

from playground.actions.agents import save_revision
from playground.actions.sessions import rename_session
from playground.domain.config import MOST_STEPS, STEP_CEILINGS, AgentConfig, Mode, Rule
from playground.domain.config_diff import changed_fields, reach_changes
from playground.domain.errors import Invalid, Refusal
from playground.domain.titles import checked_title
from playground.domain.tools import Preview, ToolResult, array, choice, flag, integer, string
from playground.features.platform.tools.operations import Operation, Plan, text
from playground.features.platform.tools.results import OFFSET, PAGED, listing, more, result
from playground.models.agents import Agent
from playground.queries.agents import check_setup, toolsets
from playground.queries.drafts import diff_between
from playground.toolsets.tool import Arguments, RunningCall, TurnContext

INSTRUCTION_CHARS = 30_000
_NULL = {"type": "null"}
_STRINGS = array(string())
_RULES = {
    "type": "object",
    "additionalProperties": choice(get_args(Rule)),
    "description": 'All the rules, keyed like "builtin:bash" or "linear:*".',
}
CHANGES = {
    "type": "object",
    "description": "Only the fields to change. A text or a list is replaced whole.",
    "properties": {
        **dict.fromkeys(("name", "instructions", "model", "model_key", "harness", "workspace"), string()),
        **dict.fromkeys(("toolsets", "apps", "skills", "starters"), _STRINGS),
        "effort": choice(STEP_CEILINGS),
        "max_steps": {
            "anyOf": [integer(), _NULL],
            "description": f"Model requests in one turn, 1 to {MOST_STEPS}. Null leaves it to effort.",
        },
        "max_cost": {"anyOf": [{"type": "number"}, _NULL], "description": "US dollars for one turn. Null is no limit."},
        "permissions": {
            "type": "object",
            "properties": {"mode": choice(get_args(Mode)), "rules": _RULES},
        },
        "sandbox": {"type": "object", "properties": {"network": flag(), "folders": _STRINGS}},
    },
}


def _read(context: TurnContext, call: RunningCall) -> ToolResult:
    agent, offset = context.agent, int(call.arguments.get("offset", 0))
    whole = agent.config.instructions
    part = whole[offset : offset + INSTRUCTION_CHARS]
    notes: dict[str, Any] = more(offset, len(part), len(whole), "the instructions' characters")
    if differing := changed_fields(agent.config, context.config):
        own = "an unsaved draft" if context.turn.draft is not None else str(context.turn.revision)
        notes["this_turn"] = f"It runs with {own}, which differs from this setup in: {', '.join(differing)}."
    notes["toolsets_to_choose_from"] = list(toolsets())
    config = agent.config.model_dump(mode="json") | {"instructions": part}
    return result(str(agent.revision), agent=agent.pk, revision=agent.revision.number, config=config, **notes)


def _list_agents(context: TurnContext, call: RunningCall) -> ToolResult:
    agents = Agent.objects.filter(
        user=context.user, holds_imports=False, name__icontains=call.arguments.get("query", "")
    )

    def show(page: list[Agent]) -> list[dict[str, Any]]:
        return [
            {"id": agent.pk, "revision": agent.revision.number, "archived": agent.archived}
            | {"is_this_agent": agent.pk == context.agent.pk}
            | agent.config.model_dump(include={"name", "model", "harness", "toolsets", "apps"})
            for agent in page
        ]

    return listing(agents.select_related("head").order_by("created_at"), call.arguments, show, ("agent", "agents"))


def _changed(context: TurnContext, changes: dict[str, Any]) -> AgentConfig:
    saved = context.agent.config
    try:
        config = saved.changed(changes)
        check_setup(context.user, config, saved)
    except Refusal as refusal:
        raise Invalid(f"{str(refusal).rstrip('.')}. See the fields and their values with read_config.") from None
    if config == saved:
        # The row would say "Saved changes" of nothing.
        raise Invalid("The setup is already so, and there is nothing to save. See it with read_config.")
    return config


def _plan_changes(context: TurnContext, changes: dict[str, Any]) -> Plan:
    saved, config = context.agent.config, _changed(context, changes)
    preview = Preview(
        diff=diff_between(context.user, saved, config), subject=saved.name, note="saved as a new revision"
    )
    reach = reach_changes(saved, config)
    return Plan(preview, f"A change to the agent's {reach} always asks." if reach else "")


def _save(context: TurnContext, changes: dict[str, Any], message: str) -> ToolResult:
    saved, config = context.agent.config, _changed(context, changes)
    revision = save_revision(context.agent, config, by=context.user, message=message).revision
    applies = f"This turn keeps the setup that it began with. New turns and test_run use {revision}."
    if context.session.revision_id:
        applies = f"This session stays pinned to {context.session.revision}. New sessions use {revision}."
    return result(str(revision), revision=revision.number, changed=changed_fields(saved, config), note=applies)


def _plan_title(context: TurnContext, arguments: Arguments) -> Plan:
    return Plan(Preview(subject=checked_title(arguments["title"])))


def _retitle(context: TurnContext, call: RunningCall) -> ToolResult:
    rename_session(context.session, call.arguments["title"])
    return result(renamed_to=checked_title(call.arguments["title"]))


OPERATIONS = [
    Operation(
        "read_config",
        f"Read this agent's saved setup. Gives {INSTRUCTION_CHARS:,} characters of its instructions at a time; "
        "pass offset for the rest.",
        _read,
        OFFSET,
    ),
    Operation(
        "query_workflows",
        f"List the user's agents, with the id, model and tools of each. {PAGED}",
        _list_agents,
        {"query": text("Part of a name."), **OFFSET},
    ),
    Operation(
        "commit_revision",
        "Save changes to this agent's setup as a new revision. Start from read_config, and try the result with "
        "test_run. The user is always asked about a change to permissions, toolsets, apps, sandbox, workspace, "
        "model or harness, and about a higher limit of steps or cost. For the name alone, use rename_agent.",
        lambda context, call: _save(context, call.arguments["changes"], call.arguments["message"]),
        {"message": text("What changed and why, in a line.", 2000), "changes": CHANGES},
        ("message", "changes"),
        lambda context, arguments: _plan_changes(context, arguments["changes"]),
    ),
    Operation(
        "rename_agent",
        "Rename this agent, which saves a revision. For anything else in its setup, use commit_revision.",
        lambda context, call: _save(context, {"name": call.arguments["name"]}, "Renamed the agent"),
        {"name": text("The new name.")},
        ("name",),
        lambda context, arguments: _plan_changes(context, {"name": arguments["name"]}),
    ),
    Operation(
        "rename_session",
        "Give this chat a new title.",
        _retitle,
        {"title": text("A few words.")},
        ("title",),
        _plan_title,
    ),
]
