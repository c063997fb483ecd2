"""Fits a history into a model's context: old tool output goes first, then the oldest turns."""

import json
from collections.abc import Sequence

from playground.domain.messages import AssistantMessage, Frozen, Message, ToolMessage, UserMessage
from playground.domain.text import counted

CHARS_PER_TOKEN = 3
_IMAGE_CHARS = 4_000
_SMALLEST_CLIP = 500


class Trim(Frozen):
    """Stored with a step, wording included, so that what was sent can be shown exactly."""

    dropped: int = 0
    """This many messages were left out at the start."""
    elided: int = 0
    """Tool output before this index was replaced by `marker`."""
    clip: int = 0
    """Later tool output was cut to this length."""
    marker: str = "[Output left out to fit the context. Call the tool again, more narrowly, if you need it.]"

    def apply(self, messages: Sequence[Message]) -> list[Message]:
        return [self._trimmed(index, message) for index, message in enumerate(messages) if index >= self.dropped]

    def _trimmed(self, index: int, message: Message) -> Message:
        if not isinstance(message, ToolMessage):
            return message
        if index < self.elided and _size(message) > len(self.marker):
            return message.model_copy(update={"text": self.marker, "images": ()})
        if self.clip and len(message.text) > self.clip + len(self.marker):
            return message.model_copy(update={"text": f"{message.text[: self.clip]}\n{self.marker}"})
        return message

    def account(self, messages: Sequence[Message]) -> str:
        """What this trim takes from the messages, in words; "" for nothing."""
        shortened = sum(new is not old for new, old in zip(self.apply(messages), messages[self.dropped :], strict=True))
        losses = [counted(shortened, "tool output")] * bool(shortened)
        losses += [f"the oldest {counted(self.dropped, 'message')}"] * bool(self.dropped)
        return " and ".join(losses)


def size_of(messages: Sequence[Message]) -> int:
    return sum(map(_size, messages))


def fit(messages: Sequence[Message], budget: int | None) -> Trim:
    """The least trim that brings the messages within `budget` characters, or the most that can be trimmed."""
    if budget is None or (excess := size_of(messages) - budget) <= 0:
        return Trim()
    sizes = [_size(message) for message in messages]
    marker = len(Trim().marker)
    fresh = max((index for index, message in enumerate(messages) if not isinstance(message, ToolMessage)), default=0)
    elided = 0
    while excess > 0 and elided < fresh:
        if isinstance(messages[elided], ToolMessage) and sizes[elided] > marker:
            excess -= sizes[elided] - marker
            sizes[elided] = marker
        elided += 1
    dropped = 0
    # Only whole turns go, so no result is ever parted from its call.
    for start in (index for index, message in enumerate(messages) if isinstance(message, UserMessage)):
        if excess > 0:
            excess -= sum(sizes[dropped:start])
            dropped = start
    latest = sizes[fresh + 1 :]
    clip = max(_SMALLEST_CLIP, (sum(latest) - excess) // len(latest) - marker - 1) if excess > 0 and latest else 0
    return Trim(dropped=dropped, elided=elided, clip=clip)


def _size(message: Message) -> int:
    if isinstance(message, AssistantMessage):
        return len(message.text) + sum(len(json.dumps(call.arguments)) + len(call.name) for call in message.calls)
    return len(message.text) + _IMAGE_CHARS * len(message.images)
