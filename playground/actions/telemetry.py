"""Traces each turn as it ends, by OpenTelemetry's GenAI conventions. No message, input or output is sent."""

from functools import partial

from django.db import transaction

from playground.domain.states import CallState, EventKind, StepStatus, TurnStatus
from playground.engine import telemetry
from playground.engine.telemetry import FinishedSpan
from playground.models.calls import ToolCall
from playground.models.sessions import Step, Turn

_PROVIDERS = {
    "openai-chat": "openai",
    "openai-responses": "openai",
    "google": "gcp.gemini",
    "google-gla": "gcp.gemini",
    "mistral": "mistral_ai",
    "moonshotai": "moonshot_ai",
    "xai": "x_ai",
}
"""Ours, where the conventions have another name."""


def on_turn_end(turn: Turn) -> None:
    if telemetry.is_on():
        transaction.on_commit(partial(telemetry.export, _trace(turn)), robust=True)


def _trace(turn: Turn) -> FinishedSpan:
    # A retried turn has been traced up to its last failure already.
    failures = list(turn.events.filter(kind=EventKind.TURN_FAILED).order_by("seq").values_list("seq", flat=True))
    since = max(failures[:-1] if turn.status == TurnStatus.FAILED else failures, default=0)
    start = turn.events.filter(seq__gt=max(since, turn.position - 1)).earliest("seq").created_at
    shared = {"gen_ai.conversation.id": str(turn.session_id)}
    steps = [_step(step, shared) for step in turn.steps.filter(seq__gt=since).order_by("seq")]
    calls = [_call(call) for call in turn.calls.filter(seq__gt=since).order_by("seq")]
    attributes: dict[str, str | int | float] = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.id": str(turn.session.agent_id),
        "gen_ai.agent.name": turn.config.name,
        **({"gen_ai.agent.version": str(turn.revision.number)} if turn.revision and turn.draft is None else {}),
        "playground.turn.id": str(turn.pk),
        "playground.turn.status": str(turn.status),
        **shared,
        **_model(turn.config.model),
        **({"error.type": "turn_failed"} if turn.status == TurnStatus.FAILED else {}),
    }
    name = f"invoke_agent {turn.config.name}"
    return FinishedSpan(name, start, turn.ended_at or start, attributes, children=steps + calls)


def _model(model: str) -> dict[str, str]:
    provider, _, name = model.partition(":")
    return {"gen_ai.provider.name": _PROVIDERS.get(provider, provider), "gen_ai.request.model": name or provider}


def _step(step: Step, shared: dict[str, str]) -> FinishedSpan:
    attributes: dict[str, str | int | float] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.stream": True,
        "playground.step.purpose": step.purpose,
        **shared,
        **_model(step.model),
    }
    if step.status == StepStatus.DONE:
        attributes |= {
            "gen_ai.usage.input_tokens": step.input_tokens,
            "gen_ai.usage.cache_read.input_tokens": step.cached_tokens,
            "gen_ai.usage.output_tokens": step.output_tokens,
        }
    else:
        attributes["error.type"] = "cut_short"
    if (seconds := step.seconds_to_first_token) is not None:
        attributes["gen_ai.response.time_to_first_chunk"] = seconds
    if step.trim and step.trim.get("dropped"):
        attributes["gen_ai.conversation.compacted"] = True
    name = f"chat {attributes['gen_ai.request.model']}"
    return FinishedSpan(name, step.created_at, step.ended_at or step.created_at, attributes, is_client=True)


def _call(call: ToolCall) -> FinishedSpan:
    name, end = call.tool_name[:200], call.ended_at or call.created_at
    attributes: dict[str, str | int | float] = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": call.wire_id,
        "playground.call.source": call.source,
        "playground.call.state": call.state,
        "playground.call.basis": call.basis,
        **({} if call.state == CallState.SUCCEEDED else {"error.type": call.state}),
    }
    return FinishedSpan(f"execute_tool {name}", call.started_at or end, end, attributes)
