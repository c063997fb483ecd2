"""Starting a test run, looking through the user's past runs, and annotating one. A run is a turn."""

import json
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from playground.actions.queue import checked_message
from playground.actions.transcript import annotate
from playground.domain.errors import Conflict, Invalid, NotFound, or_not_found
from playground.domain.states import CallState, EventKind, TurnStatus
from playground.domain.titles import title_for
from playground.domain.tools import Effect, Preview, ToolResult, choice, flag, integer
from playground.features.platform.actions import start_test_run
from playground.features.platform.queries import CALLS, ERRORS, REPLY_CHARS, call_facts, excerpt, run_facts, run_report
from playground.features.platform.tools.operations import Plan, plan_to_run, text
from playground.features.platform.tools.results import OFFSET, PAGED, PART_CHARS, id_in, listing, part_of, result
from playground.models.agents import Agent
from playground.models.calls import ToolCall
from playground.models.events import Event
from playground.models.sessions import Turn
from playground.queries.rows import row_of
from playground.queries.transcript import TurnView, views_of
from playground.toolsets.tool import Arguments, TurnContext, declare

GREETING = "Say in a sentence or two what you can help with."
SECONDS = 300
NOTE_CHARS = 4_000
MOST_ANNOTATIONS = 100
PARTS = ("message", "reply", "calls", "errors", "annotations")


def _runs(context: TurnContext) -> QuerySet[Turn]:
    turns = Turn.objects.filter(session__user=context.user, session__replay_of=None, started_at__isnull=False)
    return turns.select_related("revision", "session__agent").order_by("-started_at")


def _run(context: TurnContext, run: str) -> Turn:
    turn = _runs(context).filter(pk__in=id_in(run)).first()
    return or_not_found(turn, f"There is no run “{run}”. See them with query_spans.")


@declare(
    Effect.WRITE,
    "Run this agent's latest saved revision once, in a new session, and wait for the outcome. Its tools are real "
    f"and ask the user as usual. Gives the first {REPLY_CHARS:,} characters of its reply and its first {CALLS} "
    "calls; query_spans has the rest. A test run can't start another.",
    {},
    {
        "message": text(f"What to say to it. Default: {GREETING}", 200_000),
        "seconds": integer(
            f"Stop it after this long, not counting waits for the user. Default {SECONDS}.", minimum=1, maximum=1800
        ),
    },
    name="test_run",
)
def try_out(context: TurnContext, message: str = GREETING, seconds: int = SECONDS) -> Plan:
    if context.session.parent_call_id:
        raise Conflict("This session is itself a test run, and those go only 1 level deep. Answer without testing.")
    checked_message(message)
    preview = Preview(subject=context.agent.name, note="runs the saved setup once, with its real tools")
    start = partial(start_test_run, context.agent, context.session.pk, message=message, seconds=seconds)
    return plan_to_run(context, context.agent.revision, Plan(preview, start))


@declare(
    Effect.READ,
    f"List past runs (one for each message), newest first. {PAGED} With run, gives that run's first {CALLS} calls, "
    f"{ERRORS} errors and {REPLY_CHARS:,} characters of its reply. With run and part, or with call, gives the "
    f"whole text, {PART_CHARS:,} characters at a time from offset.",
    {},
    {
        "agent": text('A name or id from query_workflows, or "all". Default: this agent.'),
        "status": choice([status.value for status in TurnStatus if status != TurnStatus.QUEUED]),
        "troubled": flag("Only runs with an error or a failed call."),
        "query": text("Text in the run's message."),
        "run": text("A run's id."),
        "part": choice(PARTS),
        "call": text("A call's id, for its input and output."),
        **OFFSET,
    },
)
def query_spans(context: TurnContext, offset: int = 0, **wanted: Any) -> ToolResult:
    if "call" in wanted:
        return _call(context, wanted["call"], offset)
    if "run" not in wanted:
        return listing(_matching(context, wanted), offset, _show, "run", "runs")
    view = views_of([_run(context, wanted["run"])])[0]
    if "part" in wanted:
        return result(**part_of(_part(view, wanted["part"]), offset))
    return result(**run_report(view), annotation_count=view.turn.annotations.count())


def _matching(context: TurnContext, arguments: Arguments) -> QuerySet[Turn]:
    turns, wanted = _runs(context).exclude(pk=context.turn.pk), arguments.get("agent", str(context.agent.pk))
    if wanted != "all":
        agents = Agent.objects.filter(Q(pk__in=id_in(wanted)) | Q(name=wanted), user=context.user)
        if not agents.exists():
            raise NotFound(f"There is no agent “{wanted}”. See them with query_workflows.")
        turns = turns.filter(session__agent__in=agents)
    if "status" in arguments:
        turns = turns.filter(status=arguments["status"])
    if "query" in arguments:
        turns = turns.filter(message__icontains=arguments["query"])
    if arguments.get("troubled"):
        kinds = (EventKind.ERROR, EventKind.CALL_FAILED, EventKind.CALL_UNKNOWN)
        turns = turns.filter(pk__in=Event.objects.filter(session__user=context.user, kind__in=kinds).values("turn"))
    return turns


def _show(turns: list[Turn]) -> list[dict[str, Any]]:
    return [
        run_facts(view)
        | {"agent": view.turn.session.agent.name, "session": view.turn.session.title, "at": view.turn.started_at}
        | {"failed_calls": sum(row.call.state == CallState.FAILED for row in view.rows)}
        | ({"first_error": excerpt(view.errors[0].data["headline"])} if view.errors else {})
        for view in views_of(turns)
    ]


def _part(view: TurnView, part: str) -> str:
    if part in ("message", "reply"):
        return view.reply if part == "reply" else view.turn.message
    lines: list[Any] = list(view.turn.annotations.values("score", "note", "author"))
    if part == "calls":
        lines = [call_facts(row) for row in view.rows]
    elif part == "errors":
        lines = [{name: error.data[name] for name in ("headline", "detail", "source")} for error in view.errors]
    return "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)


def _call(context: TurnContext, call_id: str, offset: int) -> ToolResult:
    found = ToolCall.objects.filter(session__user=context.user, pk__in=id_in(call_id)).select_related("turn").first()
    call = or_not_found(found, f"There is no call “{call_id}”. query_spans gives the calls of a run.")
    whole = f"Input: {json.dumps(call.input, ensure_ascii=False)}\nOutput:\n{call.whole_output}"
    return result(sentence=row_of(call).sentence, tool=call.tool, state=call.state, **part_of(whole, offset))


@declare(
    Effect.WRITE,
    "Give a run a score, a note or both. The user sees them in the inspector.",
    {},
    {
        "run": text("An id from query_spans or test_run. Default: this run."),
        "score": {"type": "number", "minimum": 0, "maximum": 1, "description": "0 is worst and 1 is best."},
        "note": text("What was good or bad.", NOTE_CHARS),
    },
)
def annotate_trace(context: TurnContext, run: str = "", score: float | None = None, note: str = "") -> Plan:
    turn = _run(context, run or str(context.turn.pk))
    if score is None and not note.strip():
        raise Invalid("Give a score, a note or both.")
    if turn.annotations.count() >= MOST_ANNOTATIONS:
        raise Invalid(f"A run can have at most {MOST_ANNOTATIONS} annotations. Read them with query_spans.")

    def save(call_id: UUID) -> ToolResult:
        annotate(turn, by=context.agent, call_id=call_id, score=score, note=note.strip())
        link = f"{turn.session.get_absolute_url()}?mode=build&inspect={turn.pk}&turn={turn.pk}"
        return result("" if score is None else f"Score {score:g}", link=link, annotated=turn.pk)

    subject = f"{turn.session.agent.name}: {title_for(turn.message)}"
    return Plan(Preview(subject=subject, note="shown in the inspector"), save)


OPERATIONS = [try_out, query_spans, annotate_trace]
