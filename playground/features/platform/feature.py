from functools import partial

from playground.domain.feature import Feature, Periodic, Toolset
from playground.domain.tools import PLAYGROUND
from playground.features.platform import actions
from playground.features.platform.tools import operations, runs, setup
from playground.models.threads import db

_OPERATIONS = [*setup.OPERATIONS, *runs.OPERATIONS]
_ABOUT = "Read and change its own setup, test itself, and set up triggers."

PLATFORM = Feature(
    name="platform",
    tools=[partial(operations.tools_of, _OPERATIONS)],
    toolsets=[Toolset("platform", PLAYGROUND, [each.spec.name for each in _OPERATIONS], "Platform", _ABOUT)],
    on_turn_end=[actions.on_turn_end],
    periodic=[Periodic("test runs", 5, partial(db, actions.sweep_test_runs))],
)
