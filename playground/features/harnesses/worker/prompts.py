"""What a harness is sent: the user's message, after whatever it could not know by itself."""

import json
from collections.abc import Sequence

from playground.domain.messages import AssistantMessage, Message, ToolMessage, UserMessage
from playground.domain.shapes import Json, dig
from playground.features.harnesses.engine.harness import Harness, text_block
from playground.models.calls import ToolCall

RECAP_CHARS = 60_000
PAYLOAD_CHARS = 2_000
RETRY = "Your last attempt at the message below failed. Go on from where it stopped, and repeat no finished call."


def prompt_for(harness: Harness, history: Sequence[Message], loose: Sequence[ToolCall], *, retry: bool) -> list[Json]:
    """`history` holds this turn's message, and after it whatever a failed attempt did."""
    message = next(message for message in reversed(history) if isinstance(message, UserMessage))
    blocks = []
    if not harness.instructed:
        blocks.append(f"<instructions>\n{harness.setup.instructions}\n</instructions>")
    if harness.remembers:
        blocks += [fate_of(call) for call in loose]
    elif len(history) > 1:
        blocks.append(_recap(history[:-1] if history[-1] is message else history))
    if retry:
        blocks.append(RETRY)
    # A harness would take this for a command of its own, such as /logout, and run it without asking.
    blocks.append(f"Message: {message.text}" if message.text.lstrip().startswith(("/", "!")) else message.text)
    images = message.images if dig(harness.capabilities, "promptCapabilities", "image") else ()
    pictures = [{"type": "image", "mimeType": image.media_type, "data": image.data} for image in images]
    return [*map(text_block, filter(None, blocks)), *pictures]


def additions_in(prompt: list[Json], history: Sequence[Message]) -> Json:
    """For the step's record: the parts of a prompt that are stored nowhere else."""
    stored = {message.text for message in history if isinstance(message, UserMessage)}
    texts = [block["text"] for block in prompt if "text" in block]
    added = [text for text in texts if text not in stored and not text.startswith("<instructions>")]
    return {"also_sent": added} if added else {}


def fate_of(call: ToolCall) -> str:
    return f"About your call {call.tool_name} {_payload(call.input)}: {_clipped(call.output)}"


def _recap(history: Sequence[Message]) -> str:
    lines = []
    for message in history:
        if isinstance(message, ToolMessage):
            lines.append(f"Result: {_clipped(message.text)}")
        elif isinstance(message, AssistantMessage):
            lines += [f"You: {message.text}"] if message.text else []
            lines += [f"You called {call.name} {_payload(call.arguments)}" for call in message.calls]
        else:
            lines.append(f"User: {message.text}")
    text = "\n\n".join(lines)
    text = f"[The start is left out.]\n{text[-RECAP_CHARS:]}" if len(text) > RECAP_CHARS else text
    return f"This session began earlier. Here is its record; do not repeat its calls.\n<record>\n{text}\n</record>"


def _payload(arguments: Json) -> str:
    return _clipped(json.dumps(arguments, ensure_ascii=False))


def _clipped(text: str) -> str:
    return text if len(text) <= PAYLOAD_CHARS else f"{text[:PAYLOAD_CHARS]} [cut]"
