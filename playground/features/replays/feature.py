from playground.domain.feature import Feature, Periodic
from playground.features.replays import api, worker
from playground.features.replays.actions.replays import after_turn, delete_replays_of
from playground.features.replays.queries.replays import sessions_with_cases
from playground.features.replays.web import cases, comparing

REPLAYS = Feature(
    name="replays",
    urls=[*comparing.route, *cases.route],
    routers=[api.router],
    template_tags=[cases.register],
    slots=[
        ("turn.toolbar", "features/replays/_toolbar.html"),
        ("session.origin", "features/replays/_origin.html"),
        ("session.delete", "features/replays/_deleting.html"),
        ("panel.saving", "features/replays/_before_saving.html"),
        ("agent.menu", "features/replays/_menu.html"),
    ],
    enter_replay=[worker.enter_replay],
    command_folders=[worker.git_objects],
    watchers=[worker.CopyRemover],
    on_turn_end=[after_turn],
    periodic=[Periodic("replays", 15, worker.upkeep)],
    spared_sessions=[sessions_with_cases],
    on_session_delete=[delete_replays_of],
)
