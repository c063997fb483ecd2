from playground.domain.feature import Feature, Toolset
from playground.domain.tools import PLAYGROUND
from playground.features.apps import admin, api, conditions, queries, tools  # noqa: F401 (the admin registers itself)
from playground.features.apps.actions.connecting import ANSWERERS
from playground.features.apps.engine import pool
from playground.features.apps.web import pages, panel

APPS = Feature(
    name="apps",
    urls=pages.route,
    routers=[api.router],
    template_tags=[panel.register],
    slots=[("nav.setup", "features/apps/_nav.html"), ("panel.tools", "features/apps/_panel.html")],
    tools=[tools.tools],
    toolsets=[Toolset("platform", PLAYGROUND, [tools.REQUEST.name, tools.LIST.name, tools.DISCOVER.name])],
    prompts=[tools.prompt],
    question_templates={kind: f"features/apps/_{kind}_card.html" for kind in ANSWERERS},
    answerers=ANSWERERS,
    setup_checks=[queries.check_config],
    choices={"apps": queries.usable_among},
    app_names=[queries.stored_names],
    rule_sources=[queries.rule_sources],
    rule_groups=[panel.rule_groups],
    void_grants=[queries.void_grant],
    conditions={"apps": conditions.check},
    secrets_in=[queries.secrets_in_command],
    on_shutdown=[pool.close_all],
)
