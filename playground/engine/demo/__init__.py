"""`demo`: a stand-in that follows fixed rules. It calls the real tools, and answers only from their results.

Whatever came from a tool or a user is quoted as code, so it stays text.
"""

import asyncio
import re
import secrets
from collections.abc import AsyncGenerator
from pathlib import PurePosixPath

from playground.domain.messages import AssistantMessage, CallRequest, ToolMessage, UserMessage
from playground.domain.steps import Reply, StepRequest, StreamItem, TextDelta
from playground.engine.demo.wishes import HELP, REPORT_ERROR, Wish, wishes_in

PAUSE_SECONDS = 0.015
MOST_PIECES = 40
"""A long answer streams in larger pieces, so that it takes no longer than a short one."""
MOST_LINES = 40
MOST_CHARACTERS = 4000
ABILITIES = {
    "ls": ("list files", "list the files"),
    "read": ("read files", "read README.md"),
    "grep": ("search files", "search for TODO"),
    "glob": ("find files", "find the Python files"),
    "bash": ("run commands", "run wc -l README.md | tee count.txt"),
    "write": ("write files", 'write "Buy seeds" to todo.txt'),
    "edit": ("edit files", 'replace "Tuesday" with "Friday" in notes.md'),
    "ask_user": ("ask you questions", "ask me something"),
}
LANGUAGES = {".py": "python", ".md": "markdown", ".json": "json", ".js": "javascript", ".toml": "toml", ".sh": "bash"}
_DENIED = re.compile(r"The (user \(.*?\)|agent's permissions) denied this call")
_EDITED = re.compile(r"\[The user edited the arguments before approving\. The call used: (.*)\]\n\n")


async def stream_demo(request: StepRequest) -> AsyncGenerator[StreamItem, None]:
    message = _next_message(request)
    words = re.findall(r"\S+\s*|\s+", message.text)
    size = len(words) // MOST_PIECES + 1
    for start in range(0, len(words), size):
        yield TextDelta("".join(words[start : start + size]))
        await asyncio.sleep(PAUSE_SECONDS)
    yield Reply(message)


def _next_message(request: StepRequest) -> AssistantMessage:
    messages = list(request.messages)
    start = max((index for index, message in enumerate(messages) if isinstance(message, UserMessage)), default=-1)
    asked = messages[start].text if start >= 0 else ""
    names = {tool.name: tool.model_name for tool in request.tools if tool.source in ("builtin", "playground")}
    wishes = wishes_in(asked)
    results = {message.call_id: message for message in messages[start + 1 :] if isinstance(message, ToolMessage)}
    made = [
        call for message in messages[start + 1 :] if isinstance(message, AssistantMessage) for call in message.calls
    ]
    possible = [wish for wish in wishes if wish.tool in names]
    if possible and not made:
        calls = tuple(_call(wish, names[wish.tool]) for wish in possible)
        return AssistantMessage(calls=calls)
    paragraphs = [_about_result(call, results[call.id]) for call in made if call.id in results]
    paragraphs += [_about_wish(wish, set(names)) for wish in wishes if wish.tool not in names]
    return AssistantMessage(text="\n\n".join(dict.fromkeys(paragraphs)) or _introduction(set(names)))


def _call(wish: Wish, name: str) -> CallRequest:
    return CallRequest(id=f"demo_{secrets.token_hex(8)}", name=name, arguments=wish.arguments)


def _about_result(call: CallRequest, result: ToolMessage) -> str:
    if result.is_error and (denial := _DENIED.match(result.text)):
        who = "You" if denial[1].startswith("user") else "This agent’s permissions"
        return f"{who} denied {_subject(call)}, so it didn’t run. I won’t try it again."
    if edit := _EDITED.match(result.text):
        outcome = "It didn’t work" if result.is_error else "This is its result"
        return f"You changed the call to {_code(edit[1])}. {outcome}:\n\n{_block(result.text[edit.end() :])}"
    if result.is_error:
        return f"That didn’t work. This is what came back from {_subject(call)}:\n\n{_block(result.text)}"
    if call.name == "ask_user":
        return f"Here is what came back from my question:\n\n{_block(result.text)}"
    path = str(call.arguments.get("path", ""))
    opening = {
        "ls": f"Here is what’s in {_code(path) if path else 'the workspace'}:",
        "read": f"Here is {_code(path)}:",
        "grep": f"Here is what the search for {_code(call.arguments.get('pattern'))} found:",
        "glob": f"Here is what matches {_code(call.arguments.get('pattern'))}:",
        "bash": f"I ran {_code(call.arguments.get('command'))}. Here is the result:",
    }.get(call.name, "Done:")
    language = LANGUAGES.get(PurePosixPath(path).suffix, "text") if call.name == "read" else "text"
    return f"{opening}\n\n{_block(result.text, language)}"


def _about_wish(wish: Wish, tools: set[str]) -> str:
    """The answer to a wish that no call was made for."""
    if wish.tool == HELP:
        return _introduction(tools)
    if wish.tool == REPORT_ERROR:
        headline = " ".join(wish.arguments.get("headline", "This is an example error").replace("`", "'").split())
        detail = "You asked for this one, so nothing is wrong. An agent reports like this what only you can fix."
        return f"Here is how an agent reports an error.\n\n```error\n{headline}\n{detail}\n```"
    if wish.tool in ABILITIES:
        return f"I can’t {ABILITIES[wish.tool][0]}: this agent doesn’t have the `{wish.tool}` tool."
    text = wish.arguments.get("text")
    return f"I didn’t understand {_code(text) if text else 'that'}. {_introduction(tools)}"


def _introduction(tools: set[str]) -> str:
    examples = [example for tool, (_, example) in ABILITIES.items() if tool in tools] + ["report an error"]
    return (
        "I’m the demo: a few fixed rules, not a language model. Try one of these, or join several with “and”:\n\n"
        + "".join(f"- `{example}`\n" for example in examples)
        + "\nFor anything else, use “Connect a model”."
    )


def _subject(call: CallRequest) -> str:
    if call.name == "bash":
        return f"the command {_code(call.arguments.get('command'))}"
    path = call.arguments.get("path")
    return f"the {_code(call.name)} call" + (f" for {_code(path)}" if path else "")


def _code(value: object) -> str:
    text = " ".join(str(value).split())
    text = text if len(text) <= 120 else f"{text[:120]}…"
    ticks = _fence(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _block(text: str, language: str = "text") -> str:
    whole = text.rstrip("\n")
    shown = "\n".join(whole.split("\n")[:MOST_LINES])[:MOST_CHARACTERS]
    fence = _fence(shown, 3)
    rest = "" if shown == whole else "\n\nThat is only the start. Open the call’s row for the rest."
    return f"{fence}{language}\n{shown}\n{fence}{rest}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
