"""What a provider has refused, and how later requests do without it.

A fallback is a name in `StepRequest.fallbacks`. The session stores them, so each costs one refused request.
A workaround edits the body, for a server that lacks a part of Chat Completions. The wire remembers those.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from playground.domain.messages import AssistantMessage
from playground.domain.steps import StepRequest
from playground.engine.providers.addresses import Address
from playground.engine.providers.images import LEFT_OUT, fallbacks_for_images

FIREWORKS_OUTPUT_TOKENS = 32_768
"""Fireworks stops at 2,048 unless it is sent a limit, and lowers one that the context has no room for."""
_STALE = "stale_reasoning:"
_STALE_WORDS = re.compile(r"signature|encrypted.content|thinking.{0,2} block|'reasoning' item|'rs_", re.I)
_REFUSALS = [
    # The protocol, the words of the refusal, and the fallback.
    ("anthropic", r"bound to a different conversation", "drop_block"),
    ("anthropic", r"block_binding: Extra|unexpected.{0,20}thinking-binding", "no_block_binding"),
    ("anthropic", r"cache_control|prompt caching", "no_cache"),
    ("anthropic", r"thinking.{0,12}display|adaptive", "no_summaries"),
    ("responses", r"reasoning.{1,3}summar|parameter: \W*reasoning\W", "no_summaries"),
    ("google", r"include_?thoughts|thinking_?config|thinking is not (enabled|supported)", "no_summaries"),
    ("chat", r"tools.{0,200}reasoning.effort|reasoning.effort.{0,200}tools", "reasoning_off"),
]
Body = dict[str, Any]
Workaround = Callable[[Body], None]


def settings_for(address: Address, request: StepRequest) -> dict[str, Any]:
    protocol, fallbacks = address.provider.protocol, request.fallbacks
    settings: dict[str, Any] = {}
    if protocol != "chat" and "no_summaries" not in fallbacks:
        settings["thinking_summary"] = True
    if protocol == "anthropic" and "no_cache" not in fallbacks:
        # Gateways take marks on blocks, but many refuse the top-level field of automatic caching.
        settings["anthropic_cache" if address.is_official else "anthropic_cache_messages"] = True
        settings |= {"anthropic_cache_instructions": True, "anthropic_cache_tool_definitions": True}
    if "drop_block" in fallbacks and "no_block_binding" not in fallbacks:
        display = {"display": "summarized"} if settings.pop("thinking_summary", False) else {}
        binding = {"prefix_mismatch_behavior": "drop_block"}
        settings["anthropic_thinking"] = {"type": "adaptive", "block_binding": binding, **display}
    if "reasoning_off" in fallbacks:
        settings["openai_reasoning_effort"] = "none"
    if address.provider.name == "fireworks" or address.origin == "https://api.fireworks.ai":
        settings["extra_body"] = {"max_tokens": FIREWORKS_OUTPUT_TOKENS}
    return settings | request.settings


def fallbacks_after(refusal: str, address: Address, request: StepRequest) -> Iterator[frozenset[str]]:
    """Sets of fallbacks to add, each in place of the one before for as long as the refusal stays the same."""
    for protocol, words, name in _REFUSALS:
        if address.provider.protocol == protocol and name not in request.fallbacks and re.search(words, refusal, re.I):
            yield frozenset({name})
    if _STALE_WORDS.search(refusal):
        reasoned = [m for m in without_stale_reasoning(request).messages if m.role == "assistant" and m.native]
        if reasoned:
            yield frozenset({_stale_mark(reasoned[-1])})
    yield from fallbacks_for_images(refusal, request)


def without_stale_reasoning(request: StepRequest) -> StepRequest:
    """Reasoning that came after the refusal is sent, since a provider can insist on that of its last step."""
    if not any(name.startswith(_STALE) for name in request.fallbacks):
        return request
    messages, is_stale = [], False
    for message in reversed(request.messages):
        if isinstance(message, AssistantMessage) and message.native:
            is_stale = is_stale or _stale_mark(message) in request.fallbacks
            message = message.model_copy(update={"native": None}) if is_stale else message
        messages.append(message)
    return replace(request, messages=messages[::-1])


def notices_of(learnt: frozenset[str], address: Address) -> list[str]:
    """Of the fallbacks that make the model's answer worse."""
    notices = []
    if "reasoning_off" in learnt:
        notices.append(
            f"Chat Completions lets {address.name} use tools only with reasoning off, so it is off. "
            f"For both, name the model openai:{address.name}."
        )
    if count := sum(name.startswith(LEFT_OUT) for name in learnt):
        notices.append(f"The model refused {f'{count} images' if count > 1 else 'an image'}, and goes on without.")
    return notices


def _stale_mark(message: AssistantMessage) -> str:
    identity = json.dumps([message.native, [call.id for call in message.calls]], sort_keys=True)
    return _STALE + hashlib.sha256(identity.encode()).hexdigest()[:16]


def workaround_for(refusal: str, made: list[Workaround]) -> Workaround | None:
    found = (workaround for words, workaround in WORKAROUNDS if re.search(words, refusal[:4000], re.I))
    return next((workaround for workaround in found if workaround not in made), None)


def drop_stream_options(body: Body) -> None:
    body.pop("stream_options", None)


def drop_reasoning(body: Body) -> None:
    for message in body["messages"]:
        message.pop("reasoning_content", None)
        message.pop("reasoning", None)


def add_blank_reasoning(body: Body) -> None:
    for message in body["messages"]:
        if message.get("tool_calls"):
            message.setdefault("reasoning_content", " ")


def blank_for_null(body: Body) -> None:
    for message in body["messages"]:
        message["content"] = message.get("content") or ""


def alternate_roles(body: Body) -> None:
    messages: list[Body] = []
    for message in body["messages"]:
        pair = (messages[-1]["role"] if messages else "", message["role"])
        if pair == ("tool", "user"):
            messages.append({"role": "assistant", "content": "(Interrupted.)"})
        elif pair in (("user", "user"), ("assistant", "assistant")):
            message["content"] = _joined(messages.pop()["content"], message["content"])
        messages.append(message)
    body["messages"] = messages


def system_as_user(body: Body) -> None:
    for message in body["messages"]:
        if message["role"] in ("system", "developer"):
            message["role"] = "user"
    alternate_roles(body)


def short_call_ids(body: Body) -> None:
    for message in body["messages"]:
        for holder, key in [(message, "tool_call_id"), *((call, "id") for call in message.get("tool_calls", []))]:
            if key in holder and not re.fullmatch(r"[A-Za-z0-9]{9}", holder[key]):
                holder[key] = hashlib.sha256(holder[key].encode()).hexdigest()[:9]


def _joined(*contents: Any) -> Any:
    present = [content for content in contents if content]
    if all(isinstance(content, str) for content in present):
        return "\n\n".join(present)
    return [part for c in present for part in ([{"type": "text", "text": c}] if isinstance(c, str) else c)]


_UNWANTED = r"(unsupported|not (supported|permitted|allowed)|unknown|unrecognized|extra)"
WORKAROUNDS: list[tuple[str, Workaround]] = [
    (r"stream_options|include_usage", drop_stream_options),
    (r"reasoning_content.{0,60}(is missing|must be passed)|missing.{0,20}reasoning_content", add_blank_reasoning),
    (rf"reasoning(_content)?\W.{{0,80}}{_UNWANTED}|{_UNWANTED}.{{0,80}}reasoning(_content)?\W", drop_reasoning),
    (r"must alternate|unexpected role.{0,12}user.{0,20}tool", alternate_roles),
    (r"system (role|message)s? (is |are )?not supported|only user and assistant roles", system_as_user),
    (r"tool.call.ids?.{0,120}length (of )?9", short_call_ids),
    (r"content.{0,60}(null|<nil>|nonetype|must be a string|valid string)", blank_for_null),
]
