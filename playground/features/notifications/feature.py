from functools import partial

from playground.domain.feature import Feature, Periodic
from playground.features.notifications import actions, api, queries, web, worker
from playground.models.threads import db

NOTIFICATIONS = Feature(
    name="notifications",
    urls=web.route,
    routers=[api.router],
    slots=[("nav.setup", "features/notifications/_nav.html"), ("inbox.actions", "features/notifications/_link.html")],
    on_wait=[actions.note_wait],
    on_turn_end=[actions.note_end],
    periodic=[Periodic("notifications", 2, worker.send_due)],
    conditions={"notifiers": partial(db, queries.findings)},
    on_shutdown=[worker.finish_sending],
)
