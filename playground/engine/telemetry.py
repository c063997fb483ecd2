"""Sends finished spans to an OTLP collector. The SDK is loaded only when the standard variables ask for it."""

import os
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.context import Context
    from opentelemetry.sdk.trace import TracerProvider


@dataclass(frozen=True)
class FinishedSpan:
    name: str
    start: datetime
    end: datetime
    attributes: dict[str, str | int | float]
    """An `error.type` among them marks the span as failed."""
    is_client: bool = False
    children: list["FinishedSpan"] = field(default_factory=list)


def is_on() -> bool:
    endpoint = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    off = os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true" or os.environ.get("OTEL_TRACES_EXPORTER") == "none"
    return bool(endpoint) and not off


def export(span: FinishedSpan, parent: "Context | None" = None) -> None:
    """Queues the span for a background thread, so a collector that is down delays nothing."""
    from opentelemetry import trace

    kind = trace.SpanKind.CLIENT if span.is_client else trace.SpanKind.INTERNAL
    tracer = provider().get_tracer("playground")
    made = tracer.start_span(span.name, parent, kind, span.attributes, start_time=int(span.start.timestamp() * 1e9))
    if "error.type" in span.attributes:
        made.set_status(trace.StatusCode.ERROR)
    for child in span.children:
        export(child, trace.set_span_in_context(made))
    made.end(int(span.end.timestamp() * 1e9))


@cache
def provider() -> "TracerProvider":
    """Not made the global one: that would switch on the spans of our libraries, which may hold message content."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    named = "OTEL_SERVICE_NAME" in os.environ or "service.name=" in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "")
    made = TracerProvider(resource=Resource.create({} if named else {"service.name": "agent-playground"}))
    made.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return made
