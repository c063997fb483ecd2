"""One request through Pydantic AI, turned into our deltas and reply."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace

from pydantic_ai import messages as ai
from pydantic_ai.models import Model

from playground.domain.steps import (
    ModelError,
    ModelGlitch,
    Notice,
    ReasoningDelta,
    Reply,
    StepRequest,
    StreamItem,
    TextDelta,
)
from playground.domain.text import storable
from playground.engine.providers.addresses import Address
from playground.engine.providers.clients import client_at
from playground.engine.providers.failures import explain, stalled
from playground.engine.providers.fallbacks import fallbacks_after, notices_of
from playground.engine.providers.images import is_about_images
from playground.engine.providers.opening import image_threads, opening_for
from playground.engine.providers.replies import LoneTagSplitter, TextJoiner, reply_from
from playground.engine.providers.wire import closed_with, patience

MOST_REFUSALS = 14


async def stream_model(address: Address, request: StepRequest) -> AsyncGenerator[StreamItem, None]:
    """A request that is refused for a part that it can do without is sent again, without that part."""
    known, base, topic, refusals = request.fallbacks, request, "", 0
    options: Iterator[frozenset[str]] = iter(())
    while True:
        started = False
        try:
            async with aclosing(_checked(address, request)) as stream:
                async for item in stream:
                    if not started:
                        for text in notices_of(request.fallbacks - known, address):
                            yield Notice(text)
                    started = True
                    yield item
            return
        except Exception as error:
            failure, refusal = explain(error, address), str(getattr(error, "body", ""))[:4000]
            is_refusal = getattr(error, "status_code", None) in (400, 404, 415, 422, 500)
            if started or not is_refusal or type(failure) not in (ModelError, ModelGlitch) or refusals == MOST_REFUSALS:
                raise failure from None
        # Another complaint means that the last change helped, so it stays. One about an image changes with its place.
        if topic != (topic := "images" if is_about_images(refusal) else refusal):
            base, options = request, fallbacks_after(refusal, address, request)
        added = await asyncio.get_running_loop().run_in_executor(image_threads, next, options, None)
        if added is None:
            raise failure
        request, refusals = replace(base, fallbacks=base.fallbacks | added), refusals + 1


async def served_window(address: Address) -> int | None:
    try:
        return (await (await client_at(address)).surveyor.ask()).window
    except Exception as error:
        raise explain(error, address) from None


async def _checked(address: Address, request: StepRequest) -> AsyncGenerator[StreamItem, None]:
    """The stream, with what a self-hosted server does to a request and does not mention."""
    client = await client_at(address)
    served = None
    async with aclosing(_stream(client.model, address, request)) as stream:
        async for item in stream:
            if served is None:
                served = client.surveyor.last
                if served.may_have_cut(request):
                    served = await client.surveyor.ask()  # It has loaded the model by now.
                    served.check_whole(request)
                for text in served.notices(address.name, request):
                    yield Notice(text)
            if isinstance(item, Reply):
                served.check_whole(request, item.input_tokens)
            yield item


async def _stream(model: Model, address: Address, request: StepRequest) -> AsyncGenerator[StreamItem, None]:
    joiner = TextJoiner()
    splitter = LoneTagSplitter(is_watching=address.provider.protocol == "chat")
    opening, rewrite = await opening_for(model, address, request)
    async with AsyncExitStack() as stack:
        with closed_with(stack, rewrite) as exchange:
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
            if (delta := _delta(event, joiner)) and exchange.chat:
                async for piece in exchange.chat.shortcut(delta):
                    for item in splitter.feed(piece):
                        yield item
            elif delta:
                for item in splitter.feed(delta):
                    yield item
        response = stream.get()
    for item in splitter.finish(response):
        yield item
    yield reply_from(response, address, request)


def _delta(event: ai.ModelResponseStreamEvent, joiner: TextJoiner) -> TextDelta | ReasoningDelta | None:
    match event:
        case ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text)) if text:
            return TextDelta(storable(text))
        case ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=text)) if text:
            return ReasoningDelta(storable(text))
        case ai.PartStartEvent(part=ai.TextPart() as part) if text := joiner.gap_before(part) + part.content:
            return TextDelta(storable(text))
        case ai.PartStartEvent(part=ai.ToolCallPart()):
            return TextDelta("")  # a step that only makes calls has a first token too
        case ai.PartStartEvent(part=ai.ThinkingPart(content=text)) if text:
            return ReasoningDelta(storable(text))
    return None
