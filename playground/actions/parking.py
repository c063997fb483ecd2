"""Parks a call in the transaction that starts what it waits for, so that a crash can't leave it `unknown`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from playground.actions.log import locked, update_call
from playground.domain.errors import Conflict
from playground.domain.states import CallState
from playground.domain.tools import Parked
from playground.models.calls import ToolCall


@contextmanager
def still_running(session_id: UUID, call_id: UUID) -> Iterator[ToolCall]:
    with locked(session_id) as session:
        call = session.calls.filter(pk=call_id, state=CallState.RUNNING).first()
        if call is None:
            raise Conflict("The turn was stopped.")
        yield call


def park(call: ToolCall, parked: Parked, **data: Any) -> Parked:
    """The session must be locked."""
    until = timezone.now() + timedelta(seconds=parked.seconds)
    data = call.data | data | {"timeout_text": parked.timeout_text}
    update_call(call, parked_until=until, link=parked.link, data=data)
    return parked
