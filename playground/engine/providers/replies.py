"""Pydantic AI's response as our `Reply`, with its reasoning told from its text."""

import secrets
from typing import Any

import pydantic_core
from pydantic_ai import messages as ai

from playground.domain.messages import AssistantMessage, CallRequest
from playground.domain.steps import (
    ModelError,
    ModelGlitch,
    Progress,
    ReasoningDelta,
    Reply,
    StepRequest,
    TextDelta,
    TextWasReasoning,
)
from playground.domain.text import storable
from playground.engine.providers.addresses import Address
from playground.engine.providers.failures import cut_off, quote
from playground.engine.providers.history import preserve

TAG = "</think>"
_MOST_MENTIONS = 8


class TextJoiner:
    """One response can hold several messages, each with its id. They read as paragraphs of one text."""

    def __init__(self) -> None:
        self._last_id: str | None = None

    def gap_before(self, part: ai.TextPart) -> str:
        is_new_message = self._last_id and part.id and part.id != self._last_id
        self._last_id = part.id
        return "\n\n" if is_new_message else ""


def reply_from(response: ai.ModelResponse, address: Address, request: StepRequest) -> Reply:
    _check_ending(response, address)
    text, spans, joiner = "", [], TextJoiner()
    for part in response.parts:
        if isinstance(part, ai.TextPart):
            text += joiner.gap_before(part)
            spans.append((len(text), len(text) + len(part.content)))
            text += storable(part.content)
        elif isinstance(part, ai.ThinkingPart):
            part.content = storable(part.content)
    taken = {call.id for message in request.messages if isinstance(message, AssistantMessage) for call in message.calls}
    unfinished = response.parts[-1] if response.parts and response.finish_reason == "length" else None
    calls = tuple(_call(part, taken, is_cut=part is unfinished) for part in response.tool_calls)
    return Reply(
        AssistantMessage(text=text, calls=calls, native=preserve(response, spans, address)),
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
        cached_tokens=response.usage.cache_read_tokens,
        cost=_cost(response, address),
        truncated=response.finish_reason == "length",
        fallbacks=request.fallbacks,
    )


def _check_ending(response: ai.ModelResponse, address: Address) -> None:
    details = response.provider_details or {}
    reason = details.get("finish_reason")
    if response.finish_reason == "content_filter":
        said = quote(str(details.get("refusal") or reason or ""), address)
        raise ModelError("The provider’s content filter stopped the reply", f"Reword the message and retry.{said}")
    if response.finish_reason == "error":
        said = quote(str(reason or ""), address)
        raise ModelGlitch("The model failed partway through its reply", f"Retry, or choose another model.{said}")
    if response.finish_reason is None and not reason:
        raise cut_off(address)


def _call(part: ai.ToolCallPart, taken: set[str], *, is_cut: bool) -> CallRequest:
    call_id = part.tool_call_id
    while not call_id.strip() or call_id in taken or len(call_id) > 200 or not call_id.isprintable():
        call_id = new_call_id()
    taken.add(call_id)
    part.tool_call_id, part.tool_name = call_id, storable(part.tool_name)
    if is_cut:
        # Even if it parses: some servers close the JSON themselves, around half of a file or a command.
        return CallRequest(id=call_id, name=part.tool_name, malformed=storable(str(part.args or "{")), cut_off=True)
    arguments = _arguments(part.args)
    if arguments is None:
        return CallRequest(id=call_id, name=part.tool_name, malformed=storable(str(part.args)))
    return CallRequest(id=call_id, name=part.tool_name, arguments=arguments)


def new_call_id() -> str:
    """Nine letters and digits: the only form that Mistral's template takes."""
    return secrets.token_hex(5)[:9]


def _arguments(raw: Any) -> dict[str, Any] | None:
    """Broken JSON is never repaired: a guess at a cut-off command could run something else."""
    for _ in range(2):  # Some servers encode the object twice.
        if isinstance(raw, str):
            try:
                raw = pydantic_core.from_json(raw.strip() or "{}", allow_inf_nan=False)
            except (ValueError, TypeError):
                return None
    return {} if raw is None else raw if isinstance(raw, dict) else None


def _cost(response: ai.ModelResponse, address: Address) -> float | None:
    reported = (response.provider_details or {}).get("cost", response.usage.cost)
    if reported is not None:
        return float(reported)
    if address.provider.local or not response.usage.input_tokens:
        return None
    try:
        return float(response.cost().total_price)
    except (LookupError, ValueError):
        return None


class LoneTagSplitter:
    """Some chat templates open `<think>` themselves, so that the reasoning in a reply has only a closing tag."""

    def __init__(self, *, is_watching: bool) -> None:
        self._is_watching = is_watching
        self._shown: list[str] = []
        self._held = ""
        """What may be the tag, or is the tag and waits for the character after it."""
        self._mentions = 0
        self._reasoning: str | None = None
        self._has_answer = False

    def feed(self, delta: TextDelta | ReasoningDelta) -> list[Progress]:
        if isinstance(delta, ReasoningDelta):
            # The server tells reasoning apart itself, so a tag in the text is only text.
            held, self._held, self._is_watching = self._held, "", False
            return [*self._show(held), delta]
        if not delta.text:
            return [delta]
        return self._scan(self._held + delta.text, is_last=False) if self._is_watching else self._show(delta.text)

    def finish(self, response: ai.ModelResponse) -> list[Progress]:
        """Gives what was held back, and splits the response as its stream was split."""
        rest = self._scan(self._held, is_last=True)
        if self._reasoning is not None:
            first = next(part for part in response.parts if isinstance(part, ai.TextPart))
            first.content = first.content[len(self._reasoning) + len(TAG) :].lstrip()
            thought = ai.ThinkingPart(self._reasoning.strip(), id="content", provider_name=response.provider_name)
            response.parts = [thought, *response.parts]
        return rest

    def _scan(self, text: str, *, is_last: bool) -> list[Progress]:
        self._held, at = "", text.find(TAG)
        while at >= 0 and self._is_watching and (is_last or len(text) > at + len(TAG)):
            before, after = "".join(self._shown) + text[:at], text[at + len(TAG) :]
            if not _is_mention(before, after):
                shown = self._show(text[:at])
                self._reasoning, self._is_watching = before, False
                return [*shown, TextWasReasoning(), *self._show(after)]
            self._mentions += 1
            self._is_watching = self._mentions < _MOST_MENTIONS
            at = text.find(TAG, at + 1)
        if self._is_watching and not is_last and (at := text.rfind("<")) >= 0 and TAG.startswith(text[at:]):
            text, self._held = text[:at], text[at:]
        return self._show(text)

    def _show(self, text: str) -> list[Progress]:
        if self._is_watching:
            self._shown.append(text)
        elif self._reasoning is not None and not self._has_answer:
            text = text.lstrip()
            self._has_answer = bool(text)
        return [TextDelta(text)] if text else []


def _is_mention(before: str, after: str) -> bool:
    """Whether the reply writes about the tag: as one of a pair, in code, in quotes or within a sentence."""
    in_code = before.count("```") % 2 or before.rpartition("\n")[2].replace("```", "").count("`") % 2
    in_sentence = before.endswith((" ", '"', "'", "“", "(")) and after.startswith((*" .,:;?!)\"'”",))
    return "<think>" in before or bool(in_code) or in_sentence
