"""Reading and changing the agent's own setup, and naming things."""

from typing import Any, get_args
from uuid import UUID

from playground.actions import sessions
from playground.actions.agents import save_revision
from playground.domain.config import MOST_STEPS, STEP_CEILINGS, Mode, Rule
from playground.domain.config_diff import changed_fields, reach_changes
from playground.domain.errors import Invalid, Refusal
from playground.domain.titles import checked_title
from playground.domain.tools import Effect, Preview, ToolResult, array, choice, flag, integer, string
from playground.features.platform.tools.operations import Plan, text
from playground.features.platform.tools.results import OFFSET, PAGED, listing, more, result
from playground.models.agents import Agent
from playground.queries.agents import check_setup, toolsets
from playground.queries.drafts import diff_between
from playground.toolsets.tool import TurnContext, declare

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


@declare(
    Effect.READ,
    f"Read this agent's saved setup. Gives {INSTRUCTION_CHARS:,} characters of its instructions at a time; "
    "pass offset for the rest.",
    {},
    OFFSET,
)
def read_config(context: TurnContext, offset: int = 0) -> ToolResult:
    agent = context.agent
    whole = agent.config.instructions
    part = whole[offset : offset + INSTRUCTION_CHARS]
    notes: dict[str, Any] = more(offset, len(part), len(whole), "the instructions' characters")
    if differing := changed_fields(agent.config, context.config):
        own = "an unsaved draft" if context.turn.draft is not None else str(context.turn.revision)
        notes["this_turn"] = f"It runs with {own}, which differs from this setup in: {', '.join(differing)}."
    notes["toolsets_to_choose_from"] = list(toolsets())
    config = agent.config.model_dump(mode="json") | {"instructions": part}
    return result(str(agent.revision), agent=agent.pk, revision=agent.revision.number, config=config, **notes)


@declare(
    Effect.READ,
    f"List the user's agents, with the id, model and tools of each. {PAGED}",
    {},
    {"query": text("Part of a name."), **OFFSET},
)
def query_workflows(context: TurnContext, query: str = "", offset: int = 0) -> ToolResult:
    def show(page: list[Agent]) -> list[dict[str, Any]]:
        return [
            {"id": agent.pk, "revision": agent.revision.number, "archived": agent.archived}
            | {"is_this_agent": agent.pk == context.agent.pk}
            | agent.config.model_dump(include={"name", "model", "harness", "toolsets", "apps"})
            for agent in page
        ]

    agents = Agent.objects.filter(user=context.user, holds_imports=False, name__icontains=query)
    return listing(agents.select_related("head").order_by("created_at"), offset, show, "agent", "agents")


@declare(
    Effect.WRITE,
    "Save changes to this agent's setup as a new revision. Start from read_config, and try the result with "
    "test_run. The user is always asked about a change to permissions, toolsets, apps, sandbox, workspace, "
    "model or harness, and about a higher limit of steps or cost. For the name alone, use rename_agent.",
    {"message": text("What changed and why, in a line.", 2000), "changes": CHANGES},
)
def commit_revision(context: TurnContext, message: str, changes: dict[str, Any]) -> Plan:
    saved, user = context.agent.config, context.user
    try:
        config = saved.changed(changes)
        check_setup(user, config, saved)
    except Refusal as refusal:
        raise Invalid(f"{str(refusal).rstrip('.')}. See the fields and their values with read_config.") from None
    if config == saved:
        # The row would say "Saved changes" of nothing.
        raise Invalid("The setup is already so, and there is nothing to save. See it with read_config.")

    def save(_: UUID) -> ToolResult:
        revision = save_revision(context.agent, config, by=user, message=message).revision
        applies = f"This turn keeps the setup that it began with. New turns and test_run use {revision}."
        if context.session.revision_id:
            applies = f"This session stays pinned to {context.session.revision}. New sessions use {revision}."
        return result(str(revision), revision=revision.number, changed=changed_fields(saved, config), note=applies)

    preview = Preview(diff=diff_between(user, saved, config), subject=saved.name, note="saved as a new revision")
    reach = reach_changes(saved, config)
    return Plan(preview, save, f"A change to the agent's {reach} always asks." if reach else "")


@declare(
    Effect.WRITE,
    "Rename this agent, which saves a revision. For anything else in its setup, use commit_revision.",
    {"name": text("The new name.")},
)
def rename_agent(context: TurnContext, name: str) -> Any:
    return commit_revision.work(context, "Renamed the agent", {"name": name})


@declare(Effect.WRITE, "Give this chat a new title.", {"title": text("A few words.")})
def rename_session(context: TurnContext, title: str) -> Plan:
    def rename(_: UUID) -> ToolResult:
        sessions.rename_session(context.session, title)
        return result(renamed_to=checked_title(title))

    return Plan(Preview(subject=checked_title(title)), rename)


OPERATIONS = [read_config, query_workflows, commit_revision, rename_agent, rename_session]
