from uuid import UUID

from ninja import Query, Router
from pydantic import BaseModel, Field

from playground.api.conventions import ApiRequest, Body, Page, Paging, page_of
from playground.features.notifications.actions import add_notifier, remove_notifier, send_test
from playground.features.notifications.domain import DEFAULT_AFTER
from playground.features.notifications.models import Notifier
from playground.features.notifications.queries import notifier_of, notifiers_for
from playground.queries.address import absolute_url

router = Router(tags=["Notifications"])


class NotifierIn(Body):
    url: str = Field(description="An Apprise URL.")
    user: str | None = Field(None, description="The name of the user whose sessions it tells of. Default: yours.")
    after: int = Field(DEFAULT_AFTER, description="For how many seconds a call must have waited.")
    include_detail: bool = False


class NotifierOut(BaseModel):
    """Its URL is a secret, and is never returned."""

    id: UUID
    service: str
    user: str
    after: int
    include_detail: bool


class NotifierTest(BaseModel):
    sent: bool
    fault: str | None


def show(notifier: Notifier) -> NotifierOut:
    return NotifierOut(**vars(notifier), user=notifier.user.username)


@router.post("/notifiers", response={201: NotifierOut})
def create_notifier(request: ApiRequest, body: NotifierIn) -> NotifierOut:
    """Tell a user of waits, and of the end of triggered and long turns. Staff only."""
    return show(add_notifier(by=request.user, origin=absolute_url(request, "/")[:-1], **body.model_dump()))


@router.get("/notifiers", response=Page[NotifierOut])
def list_notifiers(request: ApiRequest, paging: Query[Paging]) -> Page[NotifierOut]:
    """Your own; for staff, everyone's."""
    return page_of(notifiers_for(request.user), paging, show)


@router.post("/notifiers/{notifier_id}/test", response=NotifierTest)
def send_test_message(request: ApiRequest, notifier_id: UUID) -> NotifierTest:
    """Send a message now, and wait for the service's answer. Staff only."""
    fault = send_test(notifier_of(request.user, notifier_id), by=request.user)
    return NotifierTest(sent=not fault, fault=fault or None)


@router.delete("/notifiers/{notifier_id}", response={204: None})
def delete_notifier(request: ApiRequest, notifier_id: UUID) -> None:
    """What it had yet to tell is dropped."""
    remove_notifier(notifier_of(request.user, notifier_id))
