"""A platform tool is plain database code. A write also has a plan, which the dock shows and the run is held to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from playground.domain.config_diff import reach_changes, reach_diff
from playground.domain.errors import Refusal
from playground.domain.gate import Basis
from playground.domain.text import storable
from playground.domain.tools import PLAYGROUND, Effect, Outcome, Preview, ToolError, ToolSpec, string
from playground.models.agents import Agent, Revision
from playground.models.calls import ToolCall
from playground.models.threads import db
from playground.queries.agents import agent_of
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext

STALE = (
    "The agent's setup changed after this call was shown to the user, so nothing was done. "
    "See it as it is now with read_config, then call again."
)


@dataclass(frozen=True)
class Plan:
    preview: Preview
    asks: str = ""
    """Why no mode, rule or grant may allow it."""


@dataclass(frozen=True)
class Operation:
    """Both functions get a context whose agent is fresh. Without a plan it is a read."""

    name: str
    description: str
    perform: Callable[[TurnContext, RunningCall], Outcome]
    properties: dict[str, Any]
    required: tuple[str, ...] = ()
    plan: Callable[[TurnContext, Arguments], Plan] | None = None

    @property
    def spec(self) -> ToolSpec:
        schema = {"type": "object", "properties": self.properties, "additionalProperties": False}
        schema |= {"required": list(self.required)} if self.required else {}
        return ToolSpec(PLAYGROUND, self.name, self.description, schema, Effect.WRITE if self.plan else Effect.READ)


def text(description: str, most: int = 200) -> dict[str, Any]:
    return string(description, minLength=1, maxLength=most)


def plan_to_run(context: TurnContext, revision: Revision, preview: Preview) -> Plan:
    """For a call that sets a revision going. That must not be a way round the setup which the caller runs under."""
    # An ordinary session moves to the latest revision with its next turn anyway; a draft or a pinned one does not.
    follows_latest = context.turn.draft is None and context.session.revision_id is None
    own = context.agent.config if follows_latest else context.config
    if differences := reach_changes(own, revision.config):
        asks = f"This runs a setup that differs from this session's in its {differences}, so it always asks."
        return Plan(replace(preview, diff=reach_diff(own, revision.config), diff_omits_input=True), asks)
    return Plan(preview)


def tool_for(operation: Operation, context: TurnContext) -> Tool:
    plan = operation.plan
    if plan is None:
        return Tool(operation.spec, lambda call: db(lambda: operation.perform(_fresh(context), call)))

    async def planned(arguments: Arguments) -> Plan:
        try:
            return await db(lambda: plan(_fresh(context), arguments))
        except Refusal as refusal:
            raise ToolError(f"{operation.name} did not run: {refusal}") from None

    async def preview(arguments: Arguments) -> Preview:
        return (await planned(arguments)).preview

    async def always_asks(arguments: Arguments) -> str:
        return (await planned(arguments)).asks

    return Tool(operation.spec, lambda call: db(_write, operation, context, call), preview, always_asks)


@transaction.atomic
def _write(operation: Operation, context: TurnContext, call: RunningCall) -> Outcome:
    """The agent stays locked from the check to the change, so that no save can come between them."""
    assert operation.plan is not None
    Agent.objects.select_for_update(no_key=True).filter(pk=context.agent.pk).first()
    context = _fresh(context)
    plan = operation.plan(context, call.arguments)
    approved = ToolCall.objects.filter(pk=call.id, basis=Basis.USER).first()
    if approved:
        # The dock's diff was of the model's arguments; what the user typed over them needs no showing.
        shown = plan if approved.original_input is None else operation.plan(context, approved.original_input)
        if storable(shown.preview.diff) != approved.preview.get("diff", ""):
            raise ToolError(STALE)
    elif plan.asks:
        raise ToolError(STALE)
    return operation.perform(context, call)


def _fresh(context: TurnContext) -> TurnContext:
    return replace(context, agent=agent_of(context.user, context.agent.pk))
