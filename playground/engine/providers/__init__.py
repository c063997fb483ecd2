"""Asks a model for one step. Light to import: Pydantic AI and the SDKs load when they are first needed."""

import asyncio
import importlib
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from playground.domain.config import DEMO
from playground.domain.errors import Invalid
from playground.domain.steps import Endpoint, ModelError, StepRequest, StreamItem
from playground.engine.demo import stream_demo
from playground.engine.providers.addresses import Address, address_of, missing_key
from playground.engine.providers.catalog import context_window

_loaded = False


async def stream_step(endpoint: Endpoint, request: StepRequest) -> AsyncGenerator[StreamItem, None]:
    """Yield deltas and then one `Reply`, or raise `ModelError`. A failed request is never tried again here."""
    if endpoint.model == DEMO:
        stream = stream_demo(request)
    else:
        address = await _prepared(endpoint)
        from playground.engine.providers.streaming import stream_model

        stream = stream_model(address, request)
    async with aclosing(stream):
        async for item in stream:
            yield item


async def window_of(endpoint: Endpoint) -> int | None:
    """The model's context in tokens, where it is known. Cheap enough to ask before every step."""
    if endpoint.model == DEMO or missing_key(endpoint):
        return None
    address = await _prepared(endpoint)
    from playground.engine.providers.streaming import served_window

    return await served_window(address) or context_window(endpoint.model)


async def list_models(endpoint: Endpoint) -> list[str]:
    """Test a key and URL, and give the names of the models behind them, or raise `ModelError`.

    Of `endpoint.model` only the provider counts.
    """
    address = await _prepared(endpoint)
    from playground.engine.providers.servers import models_at

    return await models_at(replace(address, name=""))


async def _prepared(endpoint: Endpoint) -> Address:
    try:
        address = address_of(endpoint)
    except Invalid as error:
        raise ModelError("The agent’s model is not set up properly", str(error)) from None
    if not _loaded:
        await asyncio.to_thread(_load)
    return address


def _load() -> None:
    """The import takes seconds, during which the event loop has other work."""
    global _loaded
    importlib.import_module("playground.engine.providers.streaming")
    _loaded = True
