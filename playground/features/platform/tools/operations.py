"""A platform tool is plain database code. A write only makes a plan, which the dock shows and the run is held to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast
from uuid import UUID

from django.db import transaction

from playground.domain.config_diff import reach_changes, reach_diff
from playground.domain.errors import Refusal
from playground.domain.gate import Basis
from playground.domain.text import storable
from playground.domain.tools import Effect, Outcome, Preview, Schema, ToolError, string
from playground.models.agents import Agent, Revision
from playground.models.calls import ToolCall
from playground.models.threads import db
from playground.queries.agents import agent_of
from playground.toolsets.tool import Arguments, Operation, RunningCall, Tool, TurnContext

STALE = (
    "The agent's setup changed after this call was shown to the user, so nothing was done. "
    "See it as it is now with read_config, then call again."
)


@dataclass(frozen=True)
class Plan:
    preview: Preview
    perform: Callable[[UUID], Outcome]
    """Takes the call's id."""
    asks: str = ""
    """Why no mode, rule or grant may allow it."""


def text(description: str, most: int = 200) -> Schema:
    return string(description, minLength=1, maxLength=most)


def plan_to_run(context: TurnContext, revision: Revision, plan: Plan) -> Plan:
    """For a call that sets a revision going. That must not be a way round the setup which the caller runs under."""
    # An ordinary session moves to the latest revision with its next turn anyway; a draft or a pinned one does not.
    follows_latest = context.turn.draft is None and context.session.revision_id is None
    own = context.agent.config if follows_latest else context.config
    if differences := reach_changes(own, revision.config):
        asks = f"This runs a setup that differs from this session's in its {differences}, so it always asks."
        preview = replace(plan.preview, diff=reach_diff(own, revision.config), diff_omits_input=True)
        return Plan(preview, plan.perform, asks)
    return plan


async def tools_of(operations: Sequence[Operation], context: TurnContext) -> list[Tool]:
    return [_tool(operation, context) for operation in operations] if context.has("platform") else []


def _tool(operation: Operation, context: TurnContext) -> Tool:
    if operation.spec.effect is Effect.READ:
        return Tool(operation.spec, lambda call: db(_afresh, operation, context, call.arguments))

    async def planned(arguments: Arguments) -> Plan:
        try:
            return cast(Plan, await db(_afresh, operation, context, arguments))
        except Refusal as refusal:
            raise ToolError(f"{operation.spec.name} did not run: {refusal}") from None

    async def preview(arguments: Arguments) -> Preview:
        return (await planned(arguments)).preview

    async def always_asks(arguments: Arguments) -> str:
        return (await planned(arguments)).asks

    return Tool(operation.spec, lambda call: db(_write, operation, context, call), preview, always_asks)


@transaction.atomic
def _write(operation: Operation, context: TurnContext, call: RunningCall) -> Outcome:
    """The agent stays locked from the check to the change, so that no save can come between them."""
    Agent.objects.select_for_update(no_key=True).filter(pk=context.agent.pk).first()
    plan: Plan = _afresh(operation, context, call.arguments)
    approved = ToolCall.objects.filter(pk=call.id, basis=Basis.USER).first()
    if approved:
        # The dock's diff was of the model's arguments; what the user typed over them needs no showing.
        shown = plan if approved.original_input is None else _afresh(operation, context, approved.original_input)
        if storable(shown.preview.diff) != approved.preview.get("diff", ""):
            raise ToolError(STALE)
    elif plan.asks:
        raise ToolError(STALE)
    return plan.perform(call.id)


def _afresh(operation: Operation, context: TurnContext, arguments: Arguments) -> Any:
    """A read's result or a write's plan, for the agent as it is now."""
    return operation(replace(context, agent=agent_of(context.user, context.agent.pk)), arguments)
