"""`test_run`."""

from playground.actions.queue import checked_message
from playground.domain.errors import Conflict
from playground.domain.tools import LateResult, Preview, integer
from playground.features.platform.actions import start_trial
from playground.features.platform.queries import CALLS, REPLY_CHARS
from playground.features.platform.tools.operations import Operation, Plan, plan_to_run, text
from playground.toolsets.tool import Arguments, RunningCall, TurnContext

GREETING = "Say in a sentence or two what you can help with."
SECONDS = 300
MOST_SECONDS = 1800


def _plan(context: TurnContext, arguments: Arguments) -> Plan:
    if context.session.parent_call_id:
        raise Conflict("This session is itself a test run, and those go only 1 level deep. Answer without testing.")
    checked_message(arguments.get("message", GREETING))
    preview = Preview(subject=context.agent.name, note="runs the saved setup once, with its real tools")
    return plan_to_run(context, context.agent.revision, preview)


def _run(context: TurnContext, call: RunningCall) -> LateResult:
    message, seconds = call.arguments.get("message", GREETING), int(call.arguments.get("seconds", SECONDS))
    return start_trial(context.agent, context.session.pk, call.id, message, seconds=seconds)


OPERATIONS = [
    Operation(
        "test_run",
        "Run this agent's latest saved revision once, in a new session, and wait for the outcome. Its tools are real "
        f"and ask the user as usual. Gives the first {REPLY_CHARS:,} characters of its reply and its first {CALLS} "
        "calls; query_spans has the rest. A test run can't start another.",
        _run,
        {
            "message": text(f"What to say to it. Default: {GREETING}", 200_000),
            "seconds": integer(
                f"Stop it after this long, not counting waits for the user. Default {SECONDS}.",
                minimum=1,
                maximum=MOST_SECONDS,
            ),
        },
        plan=_plan,
    )
]
