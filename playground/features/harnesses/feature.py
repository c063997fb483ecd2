from functools import partial

from playground.domain.feature import Feature, Periodic
from playground.features.harnesses import admin, api, queries, web, worker  # noqa: F401 (the admin registers itself)
from playground.features.harnesses.actions import on_turn_end
from playground.features.harnesses.engine.presets import PRESETS
from playground.models.threads import db

HARNESSES = Feature(
    name="harnesses",
    urls=web.route,
    routers=[api.router],
    template_tags=[web.register],
    slots=[("nav.setup", "features/harnesses/_nav.html"), ("panel.model", "features/harnesses/_panel.html")],
    run_harness=[worker.run_outside],
    on_turn_end=[on_turn_end],
    setup_checks=[queries.check_config],
    choices={"harness": queries.known_among},
    harness_names={slug: preset.name for slug, preset in PRESETS.items()},
    periodic=[Periodic("outside", 3600, partial(db, worker.sweep_folders))],
    conditions={"harnesses": partial(db, queries.findings)},
    on_shutdown=[worker.idle.close],
)
