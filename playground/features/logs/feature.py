from functools import partial

from playground.domain.feature import Feature, Periodic
from playground.features.logs import web
from playground.features.logs.actions.sessions import remember_deleted, unlink_subagent
from playground.features.logs.command import IMPORT
from playground.features.logs.queries import logged_changes, turns_that_may_match
from playground.features.logs.worker import tell_pages
from playground.models.threads import db

LOGS = Feature(
    name="logs",
    commands={"import": IMPORT},
    urls=web.urlpatterns,
    template_tags=[web.register],
    slots=[
        ("nav.work", "features/logs/_nav.html"),
        ("overview.end", "features/logs/_overview.html"),
        ("session.origin", "features/logs/_origin.html"),
        ("call.body", "features/logs/_call.html"),
        ("turn.end", "features/logs/_changed.html"),
    ],
    imported_turns_that_may_match=[turns_that_may_match],
    logged_changes=[logged_changes],
    on_session_delete=[remember_deleted, unlink_subagent],
    periodic=[Periodic("imports", 1, partial(db, tell_pages))],
)
