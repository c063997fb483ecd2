"""Apps. No response holds a header's or an environment variable's value."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from ninja import Query, Router
from pydantic import BaseModel, Field

from playground.api.conventions import ApiRequest, Body, Page, Paging, page_of
from playground.domain.errors import Invalid
from playground.features.apps import queries
from playground.features.apps.actions.reaching import try_app
from playground.features.apps.actions.setup import add_app, change_app, remove_app, require_staff
from playground.features.apps.domain.addresses import CALL_SECONDS, Address, AppSettings
from playground.features.apps.models import App

router = Router(tags=["Apps"])


class AppChanges(Body):
    name: str | None = Field(None, description="How sentences spell it, such as GitHub.")
    command: list[str] | None = None
    cwd: str | None = None
    env: dict[str, str] | None = Field(None, description="`${input:NAME}` stands for a key that each user enters.")
    url: str | None = None
    headers: dict[str, str] | None = None
    trust_hints: bool | None = Field(None, description="Count the server's read-only hints.")
    call_seconds: int | None = Field(None, description=f"A call's time limit. Default {CALL_SECONDS}.")
    for_everyone: bool | None = None
    users: list[str] | None = Field(None, description="Who may use it besides staff, by user name.")


class NewApp(AppChanges):
    slug: str


class AppOut(BaseModel):
    id: UUID
    slug: str
    name: str
    trust_hints: bool
    call_seconds: int
    status: str = Field(description="For you: untested, connected, down or not_connected.")
    reason: str
    command: list[str] | None = Field(default=None, description="This and the fields below are shown to staff.")
    url: str | None = None
    for_everyone: bool | None = None
    users: list[str] | None = None


class ToolOut(BaseModel):
    name: str
    sentence: str
    reads: bool
    rule: str
    off: str


class TestOut(BaseModel):
    status: str
    reason: str
    output: str
    tools: list[ToolOut]


@router.post("/apps", response={201: AppOut})
def create(request: ApiRequest, body: NewApp) -> AppOut:
    """Staff only. The server is first reached when an agent needs it, or when you test it."""
    require_staff(request.user)
    app = add_app(_changed(AppSettings(body.slug, Address()), body), by=request.user)
    return _show(request.user, app)


@router.get("/apps", response=Page[AppOut])
def index(request: ApiRequest, paging: Query[Paging]) -> Page[AppOut]:
    return page_of(queries.apps_usable_by(request.user), paging, lambda app: _show(request.user, app))


@router.get("/apps/{app_id}", response=AppOut)
def show(request: ApiRequest, app_id: UUID) -> AppOut:
    return _show(request.user, queries.app_for(request.user, pk=app_id))


@router.patch("/apps/{app_id}", response=AppOut)
def update(request: ApiRequest, app_id: UUID, body: AppChanges) -> AppOut:
    """Staff only. Another command or URL voids the app's grants, and forgets its users' keys and sign-ins."""
    require_staff(request.user)
    app = queries.app_for(request.user, pk=app_id)
    users = tuple(app.users.values_list("pk", flat=True))
    now = AppSettings(
        app.slug, queries.readable_address(app), app.name, app.trust_hints, app.call_seconds, app.for_everyone, users
    )
    return _show(request.user, change_app(app, _changed(now, body), by=request.user))


@router.delete("/apps/{app_id}", response={204: None})
def delete(request: ApiRequest, app_id: UUID) -> None:
    require_staff(request.user)
    remove_app(queries.app_for(request.user, pk=app_id), by=request.user)


@router.post("/apps/{app_id}/test", response=TestOut)
def test(request: ApiRequest, app_id: UUID) -> TestOut:
    """Connect afresh as you, and list the tools."""
    async_to_sync(try_app)(request.user, queries.app_for(request.user, pk=app_id))
    user_app = queries.user_app_of(request.user, queries.app_for(request.user, pk=app_id))
    tools = [
        ToolOut(name=row.tool.name, sentence=row.words.running, reads=row.reads, rule=row.rule, off=row.tool.off)
        for row in queries.tool_rows(user_app, queries.matching_tools(user_app, ""))
    ]
    found = user_app.connection
    return TestOut(status=found.state, reason=found.reason, output=found.output, tools=tools)


def _changed(settings: AppSettings, body: AppChanges) -> AppSettings:
    given: dict[str, Any] = body.model_dump(exclude_none=True, exclude={"slug"})
    place: dict[str, Any] = {name: given.pop(name) for name in ("command", "env", "url", "headers") if name in given}
    if "command" in place:
        place["command"] = tuple(place["command"])
    if "cwd" in given:
        place["folder"] = given.pop("cwd")
    if "users" in given:
        found = dict(User.objects.filter(username__in=given["users"]).values_list("username", "pk"))
        if unknown := sorted(set(given["users"]) - set(found)):
            raise Invalid(f"users: there is no user “{unknown[0]}”.")
        given["users"] = tuple(found.values())
    address = settings.address
    if (place.get("url") and address.command) or (place.get("command") and address.url):
        address = Address()
    return replace(settings, address=replace(address, **place), **given)


def _show(user: User, app: App) -> AppOut:
    user_app = queries.user_app_of(user, app)
    shown = AppOut(
        id=app.pk,
        slug=app.slug,
        name=user_app.name,
        trust_hints=app.trust_hints,
        call_seconds=app.call_seconds,
        status=user_app.connection.state,
        reason=user_app.connection.reason,
    )
    if user.is_staff:
        address = queries.readable_address(app)
        shown.command = [address.hide_secrets(word) for word in address.command] or None
        shown.url = address.hide_secrets(address.url) or None
        shown.for_everyone, shown.users = app.for_everyone, [each.username for each in app.users.all()]
    return shown
