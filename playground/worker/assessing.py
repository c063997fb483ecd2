"""Looks a call up in our own registry, and gathers what the gate and the dock need."""

import logging
from dataclasses import replace

from playground.actions.calls import Assessment
from playground.domain import results
from playground.domain.arguments import argument_fault, size_fault
from playground.domain.gate import Subject, judge
from playground.domain.messages import CallRequest
from playground.domain.text import storable_json
from playground.domain.tools import Preview, ToolError
from playground.toolsets.tool import Arguments, Tool, TurnContext

logger = logging.getLogger(__name__)


async def assess_request(
    context: TurnContext, tools: list[Tool], request: CallRequest
) -> tuple[CallRequest, Assessment]:
    """The call as it will be stored, and its assessment."""
    fault = size_fault(request.arguments)
    if request.malformed:
        fault = f"they are not a JSON object ({request.malformed[:200]!r})"
    request = request.model_copy(update={"arguments": {} if fault else storable_json(request.arguments)})
    tool = next((tool for tool in tools if tool.spec.model_name == request.name), None)
    if tool is None:
        listed = (tool.spec.model_name for tool in tools if not tool.hidden)
        return request, Assessment(Subject("", request.name), fault=results.unknown_tool(request.name, listed))
    return request, await assess(context, tool, request.arguments, fault=fault)


async def assess(
    context: TurnContext, tool: Tool, arguments: Arguments, *, fault: str = "", with_preview: bool = True
) -> Assessment:
    spec = tool.spec
    subject = Subject(spec.source, spec.name, spec.effect, tool.scope, rules=tool.rules)
    try:
        if fault := fault or argument_fault(spec.schema, arguments):
            return Assessment(subject, spec.title, fault=results.bad_arguments(spec.model_name, fault))
        if tool.always_asks:
            subject = replace(subject, always_asks=await tool.always_asks(arguments))
        may_ask = with_preview and judge(subject, context.config.permissions).decision == "ask"
        preview = await tool.preview(arguments) if tool.preview and may_ask else Preview()
    except ToolError as error:
        return Assessment(subject, spec.title, fault=str(error))
    except Exception as error:
        logger.exception("%s could not be assessed", spec.identity)
        return Assessment(subject, spec.title, fault=results.tool_crashed(spec.model_name, error))
    return Assessment(subject, spec.title, spec.schema, preview)
