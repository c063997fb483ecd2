"""One request through Pydantic AI, turned into our deltas and reply."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing
from typing import cast

from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from playground.domain.messages import AssistantMessage
from playground.domain.steps import ModelError, ReasoningDelta, StepRequest, StreamItem, TextDelta
from playground.domain.text import storable
from playground.engine.providers.addresses import Address
from playground.engine.providers.clients import model_at
from playground.engine.providers.failures import explain, stalled
from playground.engine.providers.history import history_for, without_images, without_native
from playground.engine.providers.replies import TextJoiner, reply_from
from playground.engine.providers.wire import closed_with, patience

_STALE_REASONING = re.compile(r"signature|encrypted.content|thinking.{0,2} block|'reasoning' item|'rs_", re.I)
_IMAGE = re.compile(r"image|vision|multi-?modal", re.I)


async def stream_model(address: Address, request: StepRequest) -> AsyncGenerator[StreamItem, None]:
    while True:
        started = False
        try:
            async with aclosing(_stream(address, request)) as stream:
                async for item in stream:
                    started = True
                    yield item
            return
        except Exception as error:
            failure = explain(error, address)
            plainer = None if started or type(failure) is not ModelError else _plainer(request, error)
            if plainer is None:
                raise failure from None
            request = plainer


def _plainer(request: StepRequest, error: Exception) -> StepRequest | None:
    """The request without the part of its history that was refused, which would otherwise fail every later turn."""
    if getattr(error, "status_code", None) not in (400, 404, 415, 422, 500):
        return None
    said = str(getattr(error, "body", ""))
    if _STALE_REASONING.search(said) and any(getattr(message, "native", None) for message in request.messages):
        return without_native(request)
    if _IMAGE.search(said) and any(not isinstance(m, AssistantMessage) and m.images for m in request.messages):
        return without_images(request)
    return None


async def _stream(address: Address, request: StepRequest) -> AsyncGenerator[StreamItem, None]:
    tools = [
        ToolDefinition(
            name=tool.model_name,
            description=tool.description,
            parameters_json_schema={"type": "object", "properties": {}} | tool.schema,
            strict=False,
        )
        for tool in request.tools
    ]
    joiner = TextJoiner()
    opening = model_request_stream(
        await model_at(address),
        history_for(address, request),
        model_settings=cast(ModelSettings, request.settings),
        model_request_parameters=ModelRequestParameters(function_tools=tools),
        instrument=False,
    )
    async with AsyncExitStack() as stack:
        with closed_with(stack):
            stream = await stack.enter_async_context(opening)
        # Pings keep a socket alive, and a model may think unseen for a long time. `ChatStream` keeps its own watch.
        events, limit = aiter(stream), None if address.provider.protocol == "chat" else 3 * patience()
        while True:
            try:
                async with asyncio.timeout(limit):
                    event = await anext(events)
            except StopAsyncIteration:
                break
            except TimeoutError:
                raise stalled(address) from None
            match event:
                case ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text)) if text:
                    yield TextDelta(storable(text))
                case ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=text)) if text:
                    yield ReasoningDelta(storable(text))
                case ai.PartStartEvent(part=ai.TextPart() as part):
                    if text := joiner.gap_before(part) + part.content:
                        yield TextDelta(storable(text))
                case ai.PartStartEvent(part=ai.ToolCallPart()):
                    yield TextDelta("")  # a step that only makes calls has a first token too
                case ai.PartStartEvent(part=ai.ThinkingPart(content=text)) if text:
                    yield ReasoningDelta(storable(text))
        response = stream.get()
    yield reply_from(response, address, request)
