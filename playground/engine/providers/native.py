"""Keeps what a provider needs back (reasoning, signatures, item ids) in `AssistantMessage.native`.

Text and arguments are not kept a second time: the message's own fields are the record, and fill the layout again.
"""

import hashlib
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_ai import messages as ai

from playground.domain.messages import AssistantMessage
from playground.engine.providers.addresses import Address

_RESPONSE = TypeAdapter(ai.ModelResponse)
_KEPT = {"parts", "model_name", "provider_name", "canonical_system", "provider_response_id"}


def preserve(response: ai.ModelResponse, spans: list[tuple[int, int]], address: Address) -> dict[str, Any] | None:
    """`spans` says where each text part lies in the message's text."""
    parts: list[ai.TextPart | ai.ToolCallPart | ai.ThinkingPart] = []
    for part in response.parts:
        if isinstance(part, ai.TextPart):
            parts.append(replace(part, content="", citations=None))
        elif isinstance(part, ai.ToolCallPart):
            parts.append(replace(part, args=None))
        elif isinstance(part, ai.ThinkingPart):
            parts.append(part)
    has_odd_id = address.provider.protocol == "chat" and any(":" in call.tool_call_id for call in response.tool_calls)
    if not has_odd_id and not any(isinstance(p, ai.ThinkingPart) or p.id or p.provider_details for p in parts):
        return None
    layout = _RESPONSE.dump_python(replace(response, parts=parts), mode="json", include=_KEPT, exclude_none=True)
    return {"origin": _origin(address), "response": layout, "spans": [list(span) for span in spans]}


def restore(message: AssistantMessage, calls: list[ai.ToolCallPart], address: Address) -> ai.ModelResponse | None:
    """None when another model wrote the message, or it has changed since: then it is sent plain."""
    native = message.native or {}
    if native.get("origin") != _origin(address):
        return None
    try:
        response = _RESPONSE.validate_python(native["response"])
    except ValidationError:
        return None
    spans = native["spans"]
    if len(response.tool_calls) != len(calls) or (spans[-1][1] if spans else 0) != len(message.text):
        return None
    texts, pending = (message.text[start:end] for start, end in spans), iter(calls)
    parts: list[ai.ModelResponsePart] = []
    for part in response.parts:
        if isinstance(part, ai.TextPart):
            part.content = next(texts)
            if not part.content.strip() and not part.provider_details:
                continue
        elif isinstance(part, ai.ToolCallPart):
            call = next(pending)
            part.tool_name, part.args, part.tool_call_id = call.tool_name, call.args, call.tool_call_id
        parts.append(part)
    return replace(response, parts=parts)


def _origin(address: Address) -> str:
    return f"{address.provider.name}:{address.name}@{hashlib.sha256(address.url.encode()).hexdigest()[:8]}"
