"""Our messages as Pydantic AI's, in a shape that every provider accepts whichever model wrote them."""

import base64
import hashlib
import re
from dataclasses import replace

from pydantic_ai import messages as ai

from playground.domain.messages import AssistantMessage, CallRequest, Image, ToolMessage, UserMessage
from playground.domain.steps import StepRequest
from playground.engine.providers.abilities import takes_images
from playground.engine.providers.addresses import Address
from playground.engine.providers.native import restore

IMAGE_LEFT_OUT = "[An image was left out here, because this model can’t read it.]"
_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


def history_for(address: Address, request: StepRequest) -> list[ai.ModelMessage]:
    if not takes_images(f"{address.provider.name}:{address.name}"):
        request = without_images(request)
    history: list[ai.ModelMessage] = []
    parts: list[ai.ModelRequestPart] = []
    ids: dict[str, str] = {}
    for message in request.messages:
        if isinstance(message, UserMessage):
            _add_prompt(parts, message)
        elif isinstance(message, ToolMessage):
            parts.append(_result(message, ids.get(message.call_id, message.call_id), address))
        elif message.text.strip() or message.calls:
            if not parts and not history:
                _add_prompt(parts, UserMessage(text="(The start of this session was left out.)"))
            if parts:
                history.append(ai.ModelRequest(parts))
                parts = []
            response = _response(message, address)
            ids = {call.id: part.tool_call_id for call, part in zip(message.calls, response.tool_calls, strict=True)}
            history.append(response)
    if not parts:
        # A history that ends with the model's own words is a "prefill", which newer models refuse.
        _add_prompt(parts, UserMessage(text="Continue."))
    return [*history, ai.ModelRequest(parts, instructions=request.system or None)]


def without_images(request: StepRequest) -> StepRequest:
    messages = [
        message.model_copy(update={"images": (), "text": f"{message.text}\n\n{IMAGE_LEFT_OUT}".lstrip()})
        if not isinstance(message, AssistantMessage) and message.images
        else message
        for message in request.messages
    ]
    return replace(request, messages=messages)


def without_native(request: StepRequest) -> StepRequest:
    messages = [m.model_copy(update={"native": None}) if m.role == "assistant" else m for m in request.messages]
    return replace(request, messages=messages)


def _add_prompt(parts: list[ai.ModelRequestPart], message: UserMessage) -> None:
    """Messages in a row become one, as many chat templates insist that roles alternate."""
    content: list[ai.UserContent] = [message.text if message.text.strip() else "(no text)"]
    if parts and isinstance(last := parts[-1], ai.UserPromptPart):
        parts.pop()
        earlier = [last.content] if isinstance(last.content, str) else list(last.content)
        content = [f"{earlier[0]}\n\n{content[0]}", *earlier[1:]]
    content += map(_binary, message.images)
    parts.append(ai.UserPromptPart(content if len(content) > 1 else str(content[0])))


def _result(message: ToolMessage, call_id: str, address: Address) -> ai.ToolReturnPart:
    text = message.text if message.text.strip() else "(no output)"
    # Where the protocol has no error flag, Pydantic AI would wrap the text in JSON. The text already says it.
    flagged = message.is_error and address.provider.protocol in ("anthropic", "google")
    content = [text, *map(_binary, message.images)] if message.images else text
    return ai.ToolReturnPart(_legal_name(message.name), content, call_id, outcome="failed" if flagged else "success")


def _response(message: AssistantMessage, address: Address) -> ai.ModelResponse:
    calls = [_call(call) for call in message.calls]
    if response := restore(message, calls, address):
        return response
    for call in calls:
        if not _PORTABLE_ID.fullmatch(call.tool_call_id):
            call.tool_call_id = hashlib.sha256(call.tool_call_id.encode()).hexdigest()[:24]
    return ai.ModelResponse([*([ai.TextPart(message.text)] if message.text.strip() else []), *calls])


def _call(call: CallRequest) -> ai.ToolCallPart:
    """Servers parse the arguments in a history, so broken ones go back wrapped in an object."""
    arguments = {"INVALID_JSON": call.malformed} if call.malformed else call.arguments
    return ai.ToolCallPart(_legal_name(call.name), arguments, call.id)


def _legal_name(name: str) -> str:
    """A model can invent a name that its own provider then refuses to read back."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "unnamed"


def _binary(image: Image) -> ai.BinaryContent:
    return ai.BinaryContent(base64.b64decode(image.data), media_type=image.media_type)
