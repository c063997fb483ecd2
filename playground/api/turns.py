from uuid import UUID

from ninja import Query, Router

from playground.actions.queue import remove_queued
from playground.actions.restarts import continue_turn, retry_turn
from playground.api.conventions import ApiRequest, Page, Paging, page_of
from playground.api.sessions import Accepted
from playground.api.shapes import TurnOut, show_turns
from playground.models.sessions import Turn
from playground.queries.sessions import session_of, turn_of

router = Router(tags=["Turns"])


@router.get("/sessions/{session_id}/turns", response=Page[TurnOut])
def list_turns(request: ApiRequest, session_id: UUID, paging: Query[Paging]) -> Page[TurnOut]:
    """Every turn of the session, newest first."""
    turns = session_of(request.user, session_id).turns.exclude(dropped=Turn.Dropped.REMOVED)
    page = page_of(turns, paging, lambda turn: turn)
    return Page(items=show_turns(page.items), next=page.next)


@router.get("/turns/{turn_id}", response=TurnOut)
def get_turn(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return show_turns([turn_of(request.user, turn_id)])[0]


@router.delete("/turns/{turn_id}", response={204: None})
def remove_turn(request: ApiRequest, turn_id: UUID) -> None:
    """Take a message out of the queue. 409 once it has started."""
    remove_queued(turn_of(request.user, turn_id))


@router.post("/turns/{turn_id}/retry", response={202: Accepted})
def retry(request: ApiRequest, turn_id: UUID) -> Accepted:
    """Ask the model again after a failure. No tool runs twice."""
    return Accepted(turn=retry_turn(turn_of(request.user, turn_id)).pk)


@router.post("/turns/{turn_id}/continue", response={202: Accepted}, summary="Continue")
def go_on(request: ApiRequest, turn_id: UUID) -> Accepted:
    """Start the successor of a turn that used all its steps."""
    return Accepted(turn=continue_turn(turn_of(request.user, turn_id)).pk)
