"""One model request: what goes out, what streams back, and how it fails."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from playground.domain.messages import AssistantMessage, Message
from playground.domain.tools import ToolSpec


@dataclass(frozen=True)
class Endpoint:
    """Where a model is reached. Blank fields fall back on the provider's usual variables."""

    model: str
    """`demo`, or `provider:name`."""
    api_key: str = field(default="", repr=False)
    base_url: str = ""


@dataclass(frozen=True)
class StepRequest:
    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True)
class Reply:
    """The last item of a stream that ended properly."""

    message: AssistantMessage
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """US dollars, where the price is known."""
    truncated: bool = False
    """The model hit its output limit."""


StreamItem = TextDelta | ReasoningDelta | Reply


class ModelError(Exception):
    """The headline names the cause and the detail gives the fix. Neither holds a key."""

    def __init__(self, headline: str, detail: str = "") -> None:
        super().__init__(headline)
        self.headline = headline
        self.detail = detail


class ModelBusy(ModelError):
    """A rate limit or an overload: the same request may work later."""

    def __init__(self, headline: str, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(headline, detail)
        self.retry_after = retry_after


class ContextOverflow(ModelError):
    """The provider refused the request as too long for the model."""
