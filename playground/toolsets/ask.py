"""Tools with which the agent asks the user. A question waits as rows, so it outlives a restart."""

from playground.domain.feature import Toolset
from playground.domain.questions import FORM, STEPS, form_fault
from playground.domain.questions.answers import MOST_STEPS, steps_fault, steps_of
from playground.domain.tools import PLAYGROUND, Effect, Question, ToolError, ToolSpec, array, flag, record, string
from playground.toolsets.tool import RunningCall, Tool, TurnContext

_LABEL = string(pattern=r"\S", maxLength=500)
_OPTIONS = array(
    {"anyOf": [_LABEL, record({"label": _LABEL}, {"description": string(maxLength=1000)})]},
    "Leave out for free text. The user can always answer in their own words, so add no “Other”.",
    maxItems=30,
)
_STEP = record(
    {"question": string(pattern=r"\S", maxLength=2000)},
    {
        "options": _OPTIONS,
        "multiple": flag("Whether several options may be chosen."),
        "optional": flag("Whether the user may skip this question."),
    },
)
_FORM = {
    "type": "object",
    "description": 'A flat JSON Schema: {"type": "object", "properties": {...}, "required": [...]}. '
    "Each property is a string (format: email, uri, date or date-time), number, integer, boolean, "
    "string with an enum, or array of enum items. It may have a title, description, default and limits.",
}

ASK_USER = ToolSpec(
    PLAYGROUND,
    "ask_user",
    f"Ask the user 1 to {MOST_STEPS} questions, shown one at a time, and wait for the answers. Use it when a choice is "
    "theirs to make, and put related questions in one call. Never ask for a password, key or token. "
    "For typed values such as numbers and dates, use request_input.",
    record({"steps": array(_STEP, minItems=1, maxItems=MOST_STEPS)}),
    Effect.QUESTION,
)

REQUEST_INPUT = ToolSpec(
    PLAYGROUND,
    "request_input",
    "Show the user a form and wait for it. Use it for typed values such as numbers, dates and switches. "
    "A field that asks for a password, key or token is refused. For choices and free text, use ask_user.",
    record({"message": string("What you need, and why.", maxLength=4000), "requestedSchema": _FORM}),
    Effect.QUESTION,
)

TOOLSET = Toolset(
    "ask", PLAYGROUND, [ASK_USER.name, REQUEST_INPUT.name], "Questions", "Ask you questions and show you forms."
)


async def tools(context: TurnContext) -> list[Tool]:
    return [Tool(ASK_USER, _ask_user), Tool(REQUEST_INPUT, _request_input)] if context.has("ask") else []


async def _ask_user(call: RunningCall) -> Question:
    if fault := steps_fault(steps_of(call.arguments["steps"])):
        raise ToolError(fault)
    return Question(STEPS, {"steps": call.arguments["steps"]})


async def _request_input(call: RunningCall) -> Question:
    message, schema = call.arguments["message"], call.arguments["requestedSchema"]
    if fault := form_fault(message, schema):
        raise ToolError(fault)
    return Question(FORM, {"message": message, "schema": schema})
