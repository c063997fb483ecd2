"""The parts of the session page, other than its turns, that follow the log. A load and the socket share them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.states import WaitsFor
from playground.models.prepared import prepared
from playground.models.sessions import Session
from playground.queries.grants import allowances_of
from playground.queries.rows import rows_of
from playground.queries.sessions import dock_version, errors_of, queue_version, queued_turns, waiting_calls
from playground.queries.usage import meter_of, meter_version


@dataclass(frozen=True)
class Region:
    template: str
    version: Callable[[Session, str], Any]
    """Cheap, and different whenever the region would look different."""
    context: Callable[[Session, str], dict[str, Any]]


def shown_config(session: Session, mode: str) -> AgentConfig:
    """What a message sent now, in this mode, would run with."""
    if mode == "build" and session.agent.draft is not None:
        return AgentConfig.model_validate(session.agent.draft)
    return (session.revision or session.agent.revision).config


def _dock(session: Session, mode: str) -> dict[str, Any]:
    rows = rows_of(waiting_calls(session))
    return {"waiting": rows, "approvals": [row for row in rows if row.call.waits_for == WaitsFor.APPROVAL]}


def _is_demo(session: Session, mode: str) -> bool:
    config = shown_config(session, mode)
    return config.model == DEMO and config.harness == NATIVE


@prepared
def _allowance_ids(session_id: UUID) -> QuerySet[Any, UUID]:
    return allowances_of(session_id).values_list("pk", flat=True)


REGIONS = (
    Region("dock/_dock.html", lambda session, _: dock_version(session.pk), _dock),
    Region(
        "allowances/_list.html",
        lambda session, _: _allowance_ids(session.pk),
        lambda session, _: {"allowances": list(allowances_of(session.pk))},
    ),
    Region(
        "queue/_queue.html",
        lambda session, _: queue_version(session.pk),
        lambda session, _: {"queued": list(queued_turns(session))},
    ),
    Region(
        "sessions/_actions.html",
        lambda session, _: (session.status == "idle", len(errors_of(session))),
        lambda session, _: {"errors": errors_of(session)},
    ),
    Region(
        "sessions/_meter.html",
        lambda session, _: meter_version(session),
        lambda session, _: {"meter": meter_of(session)},
    ),
    Region("sessions/_demo.html", _is_demo, lambda session, mode: {"is_demo": _is_demo(session, mode)}),
)


def regions_context(session: Session, mode: str) -> dict[str, Any]:
    return {name: value for region in REGIONS for name, value in region.context(session, mode).items()}
