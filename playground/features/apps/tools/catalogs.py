"""What a turn's apps offer at this moment, named for the model, and how a call of one runs at its app.

A catalog is built once and kept, as there may be thousands of tools.
"""

import asyncio
import json
from dataclasses import dataclass, replace
from functools import cached_property, partial

from django.contrib.auth.models import User
from django.db.models import Q

from playground.domain.questions import FORM, form_fault
from playground.domain.tools import Question, ToolError, ToolResult, ToolSpec
from playground.features.apps import queries
from playground.features.apps.actions.reaching import Reach, reach
from playground.features.apps.domain.failures import AppDown, NotConnected, OutcomeUnknown
from playground.features.apps.domain.listings import ListedTool, Listing, model_names
from playground.features.apps.domain.ranking import Entry, Index
from playground.features.apps.engine import pool
from playground.features.apps.engine.calls import Answer, Elicitation, Request
from playground.features.apps.models import App
from playground.models.threads import db
from playground.toolsets.tool import RunningCall, Tool, TurnContext
from resolver import app_of

MOST_LISTED = 50
"""With our own tools and those discovered, this stays under the 128 that OpenAI takes."""
MOST_LISTED_CHARS = 150_000
MOST_KEPT = 32


@dataclass(frozen=True)
class Offer(queries.UserApp):
    listing: Listing | None
    """None while the server is away. Its last listing then stands in, so that a call to it gets a clear error."""
    trouble: str = ""
    """For the model."""


def trouble_with(slug: str, failure: AppDown) -> str:
    if isinstance(failure, NotConnected):
        return f"The app {slug} is not connected. To use it, call request_connection for it first."
    return f"The app {slug} can't be reached now: {failure.reason}."


def _reaches(context: TurnContext) -> list[Reach]:
    lent = queries.noted_by("request_connection", context.session.pk, "added")
    apps = queries.apps_usable_by(context.user).filter(Q(slug__in=context.config.apps) | Q(pk__in=lent))
    return [reach(context.user, app) for app in apps.select_related("secret")]


async def _offer(found: Reach, context: TurnContext) -> Offer:
    offer = partial(Offer, found.app, found.connection, found.name)
    if context.session.replay_of_id:  # It sends nothing to an app, and so goes by what each listed last.
        return offer(await db(queries.stored_listing, found.connection))
    try:
        link = await pool.link_to(found.server())
        # Each time that a turn is taken up counts, as a tool may have changed while its call waited for approval.
        return offer(await link.listing(f"{context.turn.pk} {context.turn.attempt}"))
    except AppDown as failure:
        return offer(None, trouble_with(found.app.slug, failure))


@dataclass(frozen=True)
class Catalog:
    tools: dict[str, Tool]
    """By identity."""
    entries: list[Entry]
    """In the same order."""
    hidden_apps: list[str]
    names: dict[str, str]

    @cached_property
    def index(self) -> Index:
        return Index(self.entries)


_kept: dict[str, Catalog] = {}


async def catalog_of(context: TurnContext) -> tuple[list[Offer], Catalog]:
    offers = await asyncio.gather(*(_offer(found, context) for found in await db(_reaches, context)))
    key = repr([context.user.pk, *map(_facts, offers)])
    if (catalog := _kept.pop(key, None)) is None:
        listings = [offer.listing or await db(queries.stored_listing, offer.connection) for offer in offers]
        usable = [[tool for tool in listing.tools if not tool.off] for listing in listings]
        catalog = await asyncio.to_thread(_build, context.user, list(zip(offers, usable, strict=True)))
    _kept[key] = catalog
    if len(_kept) > MOST_KEPT:
        del _kept[next(iter(_kept))]
    return offers, catalog


def _facts(offer: Offer) -> tuple[object, ...]:
    app, mark = offer.app, offer.listing.mark if offer.listing else offer.connection.tools_mark
    return app.pk, app.target, offer.name, app.trust_hints, offer.connection.rules, mark


def _build(user: User, apps: list[tuple[Offer, list[ListedTool]]]) -> Catalog:
    aliases = model_names((offer.app.slug, tool.name) for offer, listed in apps for tool in listed)
    catalog = Catalog({}, [], _too_large(apps), {offer.app.slug: offer.name for offer, _ in apps})
    for offer, listed in apps:
        app = offer.app
        for tool in listed:
            alias, about = aliases[app.slug, tool.name], tool.description or tool.title or tool.name
            spec = ToolSpec(
                app.slug,
                tool.name,
                about,
                tool.schema,
                queries.effect_of(app, tool),
                alias,
                queries.title_of(app, tool),
            )
            catalog.tools[spec.identity] = Tool(
                spec,
                partial(call_tool, user.pk, app, tool),
                scope=queries.scope_of(app, tool),
                rules=offer.connection.rules,
                hidden=app.slug in catalog.hidden_apps,
            )
            subject = app_of(app.slug, tool.name)
            spellings = f"{app.slug} {catalog.names[app.slug]}" if subject == app.slug else subject
            catalog.entries.append(Entry(spellings, tool.name, tool.title, tool.description))
    return catalog


def _too_large(apps: list[tuple[Offer, list[ListedTool]]]) -> list[str]:
    """Small apps stay listed whole, so that adding a gateway does not hide the three tools of another app."""
    count, size, hidden = 0, 0, []
    for offer, listed in sorted(apps, key=lambda each: len(each[1])):
        fits = count + len(listed) <= MOST_LISTED
        chars = sum(len(tool.description) + len(json.dumps(tool.schema)) for tool in listed) if fits else 0
        if fits and size + chars <= MOST_LISTED_CHARS:
            count, size = count + len(listed), size + chars
        else:
            hidden.append(offer.app.slug)
    return hidden


async def call_tool(user_id: int, app: App, tool: ListedTool, call: RunningCall) -> ToolResult:
    found = await db(_reach_now, user_id, app)
    unshown: list[str] = []
    ask = partial(_ask, call, found.name, unshown)
    arguments = tool.server_arguments(call.arguments)
    request = Request(tool.name, arguments, found.app.call_seconds, ask, lambda text: call.progress(f"{text}\n"))
    try:
        result = await (await pool.link_to(found.server())).call(tool, request)
        return replace(result, text="\n".join([result.text, *unshown[:3]]))
    except AppDown as failure:
        text = f"The call was not sent. {trouble_with(app.slug, failure)}\n{failure.output}"
        return ToolResult(text.strip(), is_error=True)
    except OutcomeUnknown as failure:
        text = (
            f"The result is unknown. The call was sent to {found.name}, but {failure}\n\n"
            "It may or may not have had its effect, and was not sent again. Check before you repeat it."
        )
        return ToolResult(text, is_error=True, unknown=True)


def _reach_now(user_id: int, gated: App) -> Reach:
    """Staff may have repointed the app, or taken it from this user, since the gate saw the call."""
    user = User.objects.get(pk=user_id)
    app = queries.app_for(user, pk=gated.pk)
    if app.target != gated.target:
        raise ToolError("The app was pointed at another command or URL just now, so the call was not sent.")
    return reach(user, app)


async def _ask(call: RunningCall, app_name: str, unshown: list[str], asked: Elicitation) -> Answer:
    if not asked.url:
        if fault := form_fault(asked.message, asked.schema):
            unshown.append(f"[{app_name} asked the user a question that could not be shown: {fault}]")
            return {"action": "cancel"}
        question = Question(FORM, {"message": asked.message, "schema": asked.schema}, app_name)
    elif asked.url.lower().startswith(("https://", "http://")):
        question = Question("app_page", {"message": asked.message, "url": asked.url}, app_name)
    else:
        unshown.append(f"[{app_name} asked the user to open something other than a web page, which was refused]")
        return {"action": "cancel"}
    return await call.ask(question)
