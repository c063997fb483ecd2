from functools import partial

from playground.domain.feature import Feature, PanelSection, Periodic, Toolset
from playground.domain.tools import PLAYGROUND
from playground.features.platform.tools.operations import tools_of
from playground.features.triggers import admin, tools, web  # noqa: F401 (the admin registers itself)
from playground.features.triggers.actions import deliveries, setup
from playground.models.threads import db


async def _tick() -> None:
    await db(deliveries.fire_due_schedules)
    await db(deliveries.release_deliveries)


TRIGGERS = Feature(
    name="triggers",
    urls=web.route,
    panel_sections=[PanelSection("triggers", "Triggers", "features/triggers/_section.html", "sandbox", web.summary)],
    tools=[partial(tools_of, tools.OPERATIONS)],
    toolsets=[Toolset("platform", PLAYGROUND, [each.spec.name for each in tools.OPERATIONS])],
    on_turn_end=[deliveries.after_turn],
    periodic=[Periodic("triggers", 5, _tick)],
    on_session_delete=[deliveries.forget_payloads],
    on_prune=[deliveries.forget_loose_payloads],
    on_deactivate=[setup.pause_all_of],
)
