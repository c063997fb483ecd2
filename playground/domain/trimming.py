"""How much history a model takes, and what a step sends in place of one that is too long.

Sizes are bytes of UTF-8, which follow tokens better than characters do.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from playground.domain.messages import AssistantMessage, Frozen, Message, ToolMessage, UserMessage
from playground.domain.steps import StepRequest
from playground.domain.text import counted, end_of, start_of

_IMAGE_BYTES = 4_000
_as_json = json.JSONEncoder(ensure_ascii=False).encode
BYTES_A_TOKEN = 3
FULL = 0.85
"""The rest of the context is for the answer, or for a summary."""
_MOST_BYTES_A_TOKEN = 6
_SHRINK = 0.6
_LEAST_BUDGET = 2_000


class Summary(AssistantMessage):
    """It goes in the model's own voice: it repeats what tools said, which must never pass for the user's words."""


class Quote(UserMessage):
    """What the user said in an answer to a question, or in a note on a call."""


class Trim(Frozen):
    """Stored with a step, wording included, so that what was sent can be shown exactly.

    Each step takes over the trim of the one before, so a request extends the last until the next cut.
    """

    dropped: int = 0
    """This many messages at the start give way to `kept`, `quotes` and `summary`."""
    kept: tuple[int, ...] = ()
    """The indexes of the user's messages among them that are sent all the same."""
    quotes: dict[int, str] = {}
    """By the index of the message whose calls the user spoke about."""
    summary: str = ""
    clips: dict[int, int] = {}
    """The messages that lose their middle, and the size that is left of each."""
    unseen: dict[int, tuple[int, ...]] = {}
    """The messages that lose pictures, and which."""
    ask: str = ""
    """A last message, which asks for a summary."""

    marker: str = "[Output left out to fit the context. Call the tool again, more narrowly, if you need it.]"
    user_marker: str = "[A part of this message is left out, to fit the context.]"
    picture_marker: str = "[A picture is left out here, as the request was too large with it.]"
    before_summary: str = (
        "[From the playground, not the user: the session has outgrown your context. Above is what the user has said "
        "so far, oldest first. Their rules still hold. Your own summary of the work comes next.]"
    )
    after_summary: str = "[From the playground, not the user: go on with the work. Do not repeat what is done.]"

    elided: int = 0
    """Only in steps from before there were summaries: tool output before this index was replaced by `marker`."""
    clip: int = 0
    """Likewise: later tool output was cut to this many characters."""

    def apply(self, messages: Sequence[Message]) -> list[Message]:
        words: dict[int, Message] = {index: self.sent_as(index, messages[index]) for index in self.kept}
        words |= {index: Quote(text=text) for index, text in self.quotes.items()}
        sent = [words[index] for index in sorted(words)]
        latest = list(messages[self.dropped :])
        if self.clips or self.unseen or self.elided or self.clip:
            latest = [self.sent_as(index, message) for index, message in enumerate(latest, self.dropped)]
        if self.summary:
            sent += [UserMessage(text=self.before_summary), Summary(text=self.summary)]
            if not latest or not isinstance(latest[0], UserMessage):
                sent.append(UserMessage(text=self.after_summary))
        return [*sent, *latest, *([Quote(text=self.ask)] if self.ask else [])]

    def sent_as(self, index: int, message: Message) -> Message:
        if index in self.clips:
            marker = self.marker if isinstance(message, ToolMessage) else self.user_marker
            message = message.model_copy(update={"text": without_middle(message.text, self.clips[index], marker)})
        if index in self.unseen and not isinstance(message, AssistantMessage):
            images = tuple(image for number, image in enumerate(message.images) if number not in self.unseen[index])
            message = message.model_copy(update={"text": f"{message.text}\n\n{self.picture_marker}", "images": images})
        if not isinstance(message, ToolMessage):
            return message
        if index < self.elided and (message.images or len(message.text) > len(self.marker)):
            return message.model_copy(update={"text": self.marker, "images": ()})
        if self.clip and len(message.text) > self.clip + len(self.marker):
            return message.model_copy(update={"text": f"{message.text[: self.clip]}\n{self.marker}"})
        return message

    def account(self, messages: Sequence[Message]) -> str:
        """What this trim takes from the messages, in words; "" for nothing."""
        latest = list(enumerate(messages))[self.dropped :]
        shortened = sum(
            index in self.clips or (index not in self.unseen and self.sent_as(index, message) is not message)
            for index, message in latest
        )
        losses = [f"{counted(shortened, 'tool output')} shortened"] * bool(shortened)
        if gone := self.dropped - len(self.kept):
            losses.append(f"{counted(gone, 'earlier message')} {'summarised' if self.summary else 'left out'}")
        if partly := len(self.clips.keys() & self.kept):
            losses.append(f"{counted(partly, 'message')} of yours shortened")
        if pictures := sum(map(len, self.unseen.values())):
            losses.append(f"{counted(pictures, 'picture')} left out")
        return ", ".join(losses)


def bytes_in(text: str) -> int:
    return len(text.encode(errors="replace"))


def size_of(messages: Iterable[Message]) -> int:
    size = 0
    for message in messages:
        size += bytes_in(message.text)
        if isinstance(message, AssistantMessage):
            size += sum(map(bytes_in, calls_in(message)))
        else:
            size += _IMAGE_BYTES * len(message.images)
    return size


def calls_in(message: AssistantMessage) -> list[str]:
    return [f"{call.name} {call.malformed or _as_json(call.arguments)}" for call in message.calls]


def without_middle(text: str, size: int, marker: str = "[…]") -> str:
    """At most `size` bytes, marker included. The end stays too: that is where a command says how it went."""
    data = text.encode(errors="replace")
    if len(data) <= size:
        return text
    left = max(0, size - bytes_in(marker) - 2)
    start, end = data[: left - left // 3], data[len(data) - left // 3 :]
    return f"{start_of(start.decode(errors='ignore'))}\n{marker}\n{end_of(end.decode(errors='ignore'))}"


def fair_share(sizes: Sequence[int], room: int) -> int:
    """The largest size to which the longest can be cut, so that all fit the room and the short ones stay whole."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return share
        room -= size
    return max(sizes, default=0)


class Limit(Frozen):
    """What is known of one model's context."""

    stated: int | None = None
    """In tokens, from the price list or the model's server."""
    told: int | None = None
    """In tokens, from a refusal."""
    most: int | None = None
    """In bytes of a whole request: a guess, after a refusal that the other two don't explain."""


class Learnt(Frozen):
    """What a step that was answered hands on to the session's next step on the same model."""

    limit: Limit = Limit()
    size: int = 0
    """The bytes of its request."""
    tokens: int = 0
    """What the model counted in them."""
    fallbacks: frozenset[str] = frozenset()

    def room(self, stated: int | None, fixed: int) -> "Room":
        """What refusals taught is forgotten when the stated context changes, as it does when the user raises it."""
        return Room(self.limit if self.limit.stated == stated else Limit(stated=stated), fixed, self.size, self.tokens)


@dataclass(frozen=True)
class Room:
    """Worked out from a model's stated context, its own token counts and its refusals."""

    limit: Limit
    fixed: int
    """The bytes of the system prompt and the tools."""
    last_size: int = 0
    last_tokens: int = 0
    """Of the last request that this model answered."""

    @property
    def budget(self) -> int | None:
        """The bytes of history that may be sent. None is no known limit."""
        sizes = [self.limit.most] if self.limit.most else []
        if window := self._known_window:
            tokens, counted = window * FULL, min(self.last_tokens, window * FULL) if self._is_counted else 0
            # What the model has not counted yet may be denser than what it has.
            sizes.append(int(counted * self._density + (tokens - counted) * min(self._density, BYTES_A_TOKEN)))
        return max(_LEAST_BUDGET, min(sizes) - self.fixed) if sizes else None

    @property
    def window(self) -> int | None:
        """In tokens, for the user to see."""
        return self._known_window or (int(self.limit.most / self._density / FULL) if self.limit.most else None)

    @property
    def used(self) -> int:
        """The tokens of the last request. They are estimated only where there is a window to hold them against."""
        if self.last_size <= self.last_tokens * _MOST_BYTES_A_TOKEN or not self.window:
            return self.last_tokens
        return self.last_size // BYTES_A_TOKEN

    def after_refusal(self, sent: int, told: int | None) -> "Room":
        """A room with a budget below the `sent` bytes of history, unless that was next to nothing."""
        room = replace(self, limit=self.limit.model_copy(update={"told": told or self.limit.told}))
        if room.budget is not None and room.budget < sent and room.limit != self.limit:
            return room
        # What it has just answered is a better guess than a share of what it refused.
        answered = self.last_size - self.fixed if self.last_size < self.fixed + sent else 0
        most = self.fixed + int(max(sent * _SHRINK, answered * 0.9))
        return replace(room, limit=room.limit.model_copy(update={"most": min(most, self.limit.most or most)}))

    def should_have_fitted(self, sent: int, told: int | None) -> bool:
        """The context's size is known, and does not explain this refusal."""
        return bool(self._known_window or told) and self.after_refusal(sent, told).limit.most != self.limit.most

    @property
    def _known_window(self) -> int | None:
        return min(filter(None, (self.limit.stated, self.limit.told)), default=None)

    @property
    def _is_counted(self) -> bool:
        """Some servers give no count, and some count only what their cache lacked."""
        return self.last_tokens > 0 and 0.5 <= self.last_size / self.last_tokens <= _MOST_BYTES_A_TOKEN

    @property
    def _density(self) -> float:
        return self.last_size / self.last_tokens if self._is_counted else BYTES_A_TOKEN


def fixed_size(request: StepRequest) -> int:
    tools = (f"{spec.model_name}{spec.description}{json.dumps(spec.schema)}" for spec in request.tools)
    return bytes_in(request.system) + sum(map(bytes_in, tools))
