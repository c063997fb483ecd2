"""What the core itself adds, in the shape that a feature has."""

from functools import partial

from playground.actions import conditions, telemetry
from playground.actions.calls import expire_late_results
from playground.api import agents, calls, sessions
from playground.domain.feature import Feature, Periodic
from playground.models.threads import db
from playground.queries.agents import check_rule_keys
from playground.queries.model_keys import check_model_key, key_findings
from playground.toolsets import ask, briefing, files, shell
from playground.web.urls import urlpatterns
from playground.worker.conditions import check_conditions, check_disks, check_workspaces, rule_findings

CORE = Feature(
    name="core",
    urls=urlpatterns,
    routers=[agents.router, calls.router, sessions.router],
    tools=[files.tools, shell.tools, ask.tools],
    toolsets=[files.TOOLSET, shell.TOOLSET, ask.TOOLSET],
    prompts=[briefing.prompt],
    on_turn_end=[telemetry.on_turn_end, conditions.note_failure],
    setup_checks=[check_model_key, check_rule_keys],
    periodic=[
        Periodic("deadlines", 5, partial(db, expire_late_results)),
        Periodic("conditions", 5, check_conditions),
    ],
    conditions={
        "disks": check_disks,
        "model_keys": partial(db, key_findings),
        "rules": partial(db, rule_findings),
        "workspaces": check_workspaces,
    },
)
