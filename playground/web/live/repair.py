"""Makes up for nudges that another process never sent: it was killed just after its commit, or Redis was away."""

import asyncio
import contextvars
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Length

from playground.bus.nudges import LOG, SIGNAL, TEXT, publish_here, session_topic, subscribed_topics, user_topic
from playground.bus.outages import is_outage
from playground.domain.states import ACTIVE_TURN, EventKind
from playground.models.events import Event
from playground.models.sessions import Part, Session
from playground.models.threads import db

logger = logging.getLogger(__name__)

EVERY_SECONDS = 2

Versions = dict[str, set[object]]
_REDRAWS = ~Q(kind__in=[EventKind.TEXT, EventKind.REASONING]) | Q(data__offset=0) | Q(data__last=True)
"""Events other than those that only add to a text."""


@contextmanager
def repairing() -> Iterator[None]:
    task = asyncio.create_task(_repair(), context=contextvars.Context()) if settings.ON_POSTGRESQL else None
    try:
        yield
    finally:
        if task:
            task.cancel()


async def _repair() -> None:
    before: Versions = {}
    while True:
        await asyncio.sleep(EVERY_SECONDS)
        try:
            before = await db(repair, before)
        except Exception as error:
            if not is_outage(error):
                logger.exception("Open pages could not be checked against the database")


def repair(before: Versions) -> Versions:
    """Nudge the pages that may be behind. Three queries, however many are open."""
    topics, ids = subscribed_topics(), defaultdict(list)
    for topic in topics:
        kind, _, key = topic.partition(":")
        ids[kind].append(key)
    versions = _versions(ids["session"], list(map(int, ids["user"])))
    for topic in topics:
        if topic.startswith("session:") and before.get(topic) != versions[topic]:
            publish_here(topic, LOG)
        elif topic.startswith("user:") and before.get(topic, set()) != versions[topic]:
            publish_here(topic, f"{SIGNAL}sessions")
    parts = Part.objects.filter(turn__session__pk__in=ids["session"], turn__status__in=ACTIVE_TURN, streaming=True)
    for pk, session_id, length in parts.values_list("pk", "turn__session", Length("text")):
        # An empty frame at the end of what is stored. Only a page that has less sees a gap, and reads the database.
        publish_here(session_topic(session_id), f"{TEXT}{pk}", [length, ""])
    return {topic: versions[topic] for topic in topics}


def _versions(session_ids: list[str], user_ids: list[int]) -> Versions:
    """For each topic, something that changes when its pages should be redrawn."""
    versions: Versions = defaultdict(set)
    latest = Event.objects.filter(_REDRAWS, session=OuterRef("pk")).order_by("-seq").values("seq")[:1]
    shown = Session.objects.filter(Q(pk__in=session_ids) | Q(root__in=session_ids))
    for pk, root_id, seq in shown.values_list("pk", "root_id", Subquery(latest)):
        for watched in filter(None, [pk, root_id]):
            versions[session_topic(watched)].add((pk, seq))
    busy = Session.objects.filter(user__in=user_ids, turns__status__in=ACTIVE_TURN)
    for pk, user_id, status in busy.values_list("pk", "user_id", "status"):
        versions[user_topic(user_id)].add((pk, status))
    return versions
