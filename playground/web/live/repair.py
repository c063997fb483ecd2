"""Makes up for nudges that another process never sent: it was killed just after its commit, or Redis was away."""

import asyncio
import contextvars
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db.models import Q

from playground.bus.nudges import LOG, SIGNAL
from playground.bus.topics import publish_here, session_topic, subscribed_topics, user_topic
from playground.domain.states import ACTIVE_TURN
from playground.models.sessions import Session
from playground.models.threads import db, is_outage

logger = logging.getLogger(__name__)

EVERY_SECONDS = 2

Versions = dict[str, set[object]]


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
            now = await db(_versions, subscribed_topics())
        except Exception as error:
            if not is_outage(error):
                logger.exception("Open pages could not be checked against the database")
            continue
        for topic, version in now.items():
            if topic.startswith("session:") and before.get(topic) != version:
                publish_here(topic, LOG)
            elif topic.startswith("user:") and before.get(topic, set()) != version:
                publish_here(topic, f"{SIGNAL}sessions")
        before = now


def _versions(topics: set[str]) -> Versions:
    """For each topic, something that changes when its pages should. Two queries, however many pages are open."""
    ids = defaultdict(list)
    for topic in topics:
        kind, _, key = topic.partition(":")
        ids[kind].append(key)
    versions: Versions = defaultdict(set)
    shown = Session.objects.filter(Q(pk__in=ids["session"]) | Q(root__in=ids["session"]))
    for pk, root_id, seq in shown.values_list("pk", "root_id", "seq"):
        for watched in filter(None, [pk, root_id]):
            versions[session_topic(watched)].add((pk, seq))
    busy = Session.objects.filter(user__in=list(map(int, ids["user"])), turns__status__in=ACTIVE_TURN)
    for pk, user_id, status in busy.values_list("pk", "user_id", "status"):
        versions[user_topic(user_id)].add((pk, status))
    return {topic: versions[topic] for topic in topics}
