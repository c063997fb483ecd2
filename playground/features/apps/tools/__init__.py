"""The tools of an agent's apps, and our own three for finding and connecting them."""

import asyncio
import json
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from playground.domain.tools import PLAYGROUND, Effect, Question, ToolResult, ToolSpec, array, record, string
from playground.features.apps.domain.listings import marked_instructions
from playground.features.apps.models import Connection
from playground.features.apps.queries import KIND, noted_by, plain, user_apps
from playground.features.apps.tools.catalogs import Catalog, Offer, catalog_of
from playground.models.threads import db
from playground.toolsets.tool import RunningCall, Tool, TurnContext
from resolver import app_of
from resolver.identity import known

MATCHES = 5
DESCRIPTION_CHARS = 300
_USE_CASES = "One short phrase for each thing to do, naming the app: 'send a Slack message'."
DISCOVER = ToolSpec(
    PLAYGROUND,
    "discover_tools",
    "Find tools in this agent's apps. Each match can then be called by its `name`. Nothing is run. "
    f"Gives the best {MATCHES} for each use case, with the first {DESCRIPTION_CHARS} characters of each description. "
    "Matching goes by words, so try narrower or other words to find others.",
    record({"use_cases": array(string(minLength=1, maxLength=500), _USE_CASES, minItems=1, maxItems=10)}),
    Effect.READ,
)
REQUEST = ToolSpec(
    PLAYGROUND,
    "request_connection",
    "Ask the user to connect an app, by signing in or entering a key on a card that you can't see. "
    "Never ask for a key or a password in the chat. The user may decline.",
    record({"integration": string("The app's slug, from list_connections.", minLength=1, maxLength=100)}),
    Effect.QUESTION,
)
LIST = ToolSpec(
    PLAYGROUND,
    "list_connections",
    "List the apps that the user may use, whether each is connected, and whether this agent has it.",
    {"type": "object", "properties": {}},
    Effect.READ,
)
MOST_DISCOVERED = 25


async def _discover(catalog: Catalog, offers: list[Offer], call: RunningCall) -> ToolResult:
    ranked = await asyncio.to_thread(_rank, catalog, call.arguments["use_cases"])
    has_more = any(len(specs) > MATCHES for specs in ranked.values())
    ranked = {use_case: specs[:MATCHES] for use_case, specs in ranked.items()}
    capabilities = [_capability(use_case, spec) for use_case, specs in ranked.items() for spec in specs]
    result: dict[str, object] = {"capabilities": capabilities}
    if not capabilities:
        result["message"] = "No tool fits" if offers else "This agent has no apps"
    if has_more:
        result["more"] = f"These are the best {MATCHES} for each use case. Use narrower words to find others."
    if troubles := [offer.trouble for offer in offers if offer.trouble]:
        result["unavailable"] = troubles
    # Every use case's best match first, as only so many stay listed.
    found = [spec.identity for rank in zip_longest(*ranked.values()) for spec in rank if spec]
    return ToolResult(json.dumps(result, ensure_ascii=False), data={"found": found})


def _rank(catalog: Catalog, use_cases: list[str]) -> dict[str, list[ToolSpec]]:
    tools = list(catalog.tools.values())
    return {each: [tools[at].spec for at in catalog.index.search(each, MATCHES + 1)] for each in use_cases}


def _capability(use_case: str, spec: ToolSpec) -> dict[str, object]:
    identity = known(spec.source, spec.name)
    about = {"integration": identity.app, "action": identity.action, "name": spec.model_name}
    about["description"] = spec.description[:DESCRIPTION_CHARS] + "…" * (len(spec.description) > DESCRIPTION_CHARS)
    return {"use_case": use_case, "integration": identity.app, "tool": about}


def connection_tools(context: TurnContext, catalog: Catalog) -> list[Tool]:
    async def request(call: RunningCall) -> Question:
        integration = call.arguments["integration"].strip()
        return Question(KIND, {"integration": integration, "gateway": _gateway_to(integration, catalog)})

    async def list_all(call: RunningCall) -> ToolResult:
        listed = [
            {
                "integration": each.app.slug,
                "name": each.name,
                "status": each.connection.state,
                "tools": each.connection.tool_count,
                "on_this_agent": each.app.slug in catalog.names,
            }
            for each in await db(user_apps, context.user)
        ]
        return ToolResult(json.dumps(listed, ensure_ascii=False))

    return [Tool(REQUEST, request), Tool(LIST, list_all)]


def _gateway_to(integration: str, catalog: Catalog) -> str:
    wanted = plain(integration)
    specs = (tool.spec for tool in catalog.tools.values())
    return next((catalog.names[s.source] for s in specs if app_of(s.source, s.name).replace("_", "") == wanted), "")


async def tools(context: TurnContext) -> list[Tool]:
    if not context.config.apps and not context.has("platform"):
        return []
    offers, catalog = await catalog_of(context)
    offered = dict(catalog.tools)
    if catalog.hidden_apps:
        searches = await db(noted_by, DISCOVER.name, context.session.pk, "found")
        found = dict.fromkeys(identity for search in searches for identity in search if identity in offered)
        for identity in list(found)[:MOST_DISCOVERED]:
            offered[identity] = replace(offered[identity], hidden=False)
    # They can always be called, and are listed when there is a use for them.
    platform = context.has("platform")
    troubled = any(offer.trouble or offer.connection.state == Connection.State.NOT_CONNECTED for offer in offers)
    return [
        *offered.values(),
        Tool(DISCOVER, partial(_discover, catalog, offers), hidden=not (platform or catalog.hidden_apps)),
        *(replace(tool, hidden=not (platform or troubled)) for tool in connection_tools(context, catalog)),
    ]


async def prompt(context: TurnContext) -> str:
    if not context.config.apps and not context.has("platform"):
        return ""
    offers, catalog = await catalog_of(context)
    notes = [offer.trouble for offer in offers if offer.trouble]
    if catalog.hidden_apps:
        slugs = ", ".join(catalog.hidden_apps)
        notes.append(f"These apps have too many tools to list: {slugs}. Find the ones you need with discover_tools.")
    said = {offer.app.slug: offer.listing.instructions for offer in offers if offer.listing}
    return "\n".join(filter(None, [*notes, marked_instructions(said)]))
