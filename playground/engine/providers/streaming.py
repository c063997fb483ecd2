"""One request through Pydantic AI, as our deltas and reply. Its model is kept, so that steps share connections."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from pydantic_ai import messages as ai
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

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
from playground.engine.providers.catalog import context_window
from playground.engine.providers.failures import explain, stalled
from playground.engine.providers.fallbacks import fallbacks_after, notices_of
from playground.engine.providers.images import is_about_images
from playground.engine.providers.opening import image_threads, opening_for
from playground.engine.providers.replies import LoneTagSplitter, TextJoiner, reply_from
from playground.engine.providers.servers import Surveyor
from playground.engine.providers.wire import NO_KEY, Wire, closed_with, patience

if TYPE_CHECKING:
    from openai import AsyncOpenAI

KEPT_MODELS = 64
KEPT_TOOL_LISTS = 8
OWN_SDK = {"groq", "mistral", "xai"}
"""Pydantic AI reaches these through SDKs that we don't install. They all speak Chat Completions too."""
MOST_REFUSALS = 14


@dataclass(frozen=True)
class Client:
    model: Model
    surveyor: Surveyor


_models: dict[tuple[asyncio.AbstractEventLoop, Address], asyncio.Future[Client]] = {}


async def client_at(address: Address) -> Client:
    key = (asyncio.get_running_loop(), address)
    building = _models.pop(key, None)
    if building is None or building.cancelled() or (building.done() and building.exception()):
        # In a thread, since it imports the provider's SDK and reads the system's certificates.
        building = key[0].run_in_executor(None, _build, address)
    _models[key] = building
    for old in list(_models)[:-KEPT_MODELS]:
        _models.pop(old, None)
    return await asyncio.shield(building)


def _build(address: Address) -> Client:
    wire = Wire(address)
    model = _BUILDERS[address.provider.protocol](address, wire)
    # The first use of each loads the price list.
    model.profile  # noqa: B018
    context_window(f"{address.provider.name}:{address.name}")
    _remember_tools(model)
    return Client(model, Surveyor(wire))


def _remember_tools(model: Model) -> None:
    """Pydantic AI would copy and walk the schema of every tool for every request, though they seldom change."""
    customize = model.customize_request_parameters
    known = deque[tuple[list[ToolDefinition], list[ToolDefinition]]](maxlen=KEPT_TOOL_LISTS)

    def remembering(parameters: ModelRequestParameters) -> ModelRequestParameters:
        tools = next((fitted for given, fitted in list(known) if given == parameters.function_tools), None)
        if tools is None:
            known.append((parameters.function_tools, tools := customize(parameters).function_tools))
        return replace(parameters, function_tools=list(tools))

    model.customize_request_parameters = remembering  # type: ignore[method-assign, assignment]


def _settings(**more: Any) -> ModelSettings:
    """The system prompt goes out as it was stored, with no additions of Pydantic AI's."""
    return cast(ModelSettings, {"framing_announcement": "never", **more})


def _openai_client(address: Address, wire: Wire) -> "AsyncOpenAI":
    from playground.engine.providers.chat_models import ChatClient

    key = address.key or NO_KEY
    client = ChatClient(api_key=key, base_url=address.url, http_client=wire, max_retries=0, timeout=wire.timeout)
    client.chat.completions if address.provider.protocol == "chat" else client.responses  # noqa: B018 (imported on use)
    return client


def _chat(address: Address, wire: Wire) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    name, client = address.provider.name.removesuffix("-chat"), _openai_client(address, wire)
    if name in OWN_SDK:
        provider: Any = OpenAICompatibleProvider(name, openai_client=client)
    else:
        provider = cast(Any, infer_provider_class(name))(openai_client=client)
    if name == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel

        return OpenRouterModel(address.name, provider=provider, settings=_settings(cache=True))
    # Whether tools need reasoning off is the server's to say: a gateway may take both.
    profile = OpenAIModelProfile(
        ignore_streamed_leading_whitespace=True, openai_chat_function_tools_require_reasoning_off=False
    )
    return OpenAIChatModel(address.name, provider=provider, profile=profile, settings=_settings())


def _responses(address: Address, wire: Wire) -> Model:
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(openai_client=_openai_client(address, wire))
    return OpenAIResponsesModel(address.name, provider=provider, settings=_settings(openai_store=False))


def _anthropic(address: Address, wire: Wire) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.profiles.anthropic import AnthropicModelProfile
    from pydantic_ai.providers.anthropic import AnthropicProvider

    key = address.key or NO_KEY
    client = AsyncAnthropic(api_key=key, base_url=address.url, http_client=wire, max_retries=0, timeout=wire.timeout)
    client.beta.messages  # noqa: B018 (imported on use)
    provider = AnthropicProvider(anthropic_client=client)
    # Pydantic AI would retry a refusal of old thinking unseen, and the session could not remember it.
    profile = AnthropicModelProfile(anthropic_binds_thinking_blocks=False)
    return AnthropicModel(address.name, provider=provider, profile=profile, settings=_settings())


def _google(address: Address, wire: Wire) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(api_key=address.key or NO_KEY, base_url=address.url, http_client=wire)
    return GoogleModel(address.name, provider=provider, settings=_settings())


_BUILDERS: dict[str, Callable[[Address, Wire], Model]] = {
    "chat": _chat,
    "responses": _responses,
    "anthropic": _anthropic,
    "google": _google,
}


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
