"""`demo`: a stand-in that follows fixed rules. It calls the real tools, and answers only from their results."""

import asyncio
import re
import secrets
from collections.abc import AsyncGenerator

from playground.domain.messages import AssistantMessage, CallRequest, ToolMessage, UserMessage
from playground.domain.steps import Reply, StepRequest, StreamItem, TextDelta
from playground.engine.demo import answers
from playground.engine.demo.wishes import Wish, wishes_in

PAUSE_SECONDS = 0.015
MOST_PIECES = 40
"""A long answer streams in larger pieces, so that it takes no longer than a short one."""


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
    paragraphs = [answers.about_result(call, results[call.id]) for call in made if call.id in results]
    paragraphs += [answers.about_wish(wish, set(names)) for wish in wishes if wish.tool not in names]
    return AssistantMessage(text="\n\n".join(dict.fromkeys(paragraphs)) or answers.introduction(set(names)))


def _call(wish: Wish, name: str) -> CallRequest:
    return CallRequest(id=f"demo_{secrets.token_hex(8)}", name=name, arguments=wish.arguments)
