from playground.domain.feature import Feature, PanelSection
from playground.engine.agent_files import FilePart
from playground.features.skills import admin, agent_files, queries, tools, web  # noqa: F401 (the admin registers itself)

SKILLS = Feature(
    name="skills",
    urls=web.route,
    template_tags=[web.register],
    slots=[("nav.setup", "features/skills/_nav.html")],
    panel_sections=[PanelSection("skills", "Skills", "features/skills/_section.html", "tools", web.summary)],
    tools=[tools.tools],
    prompts=[tools.prompt],
    command_folders=[tools.unpacked_skills],
    setup_checks=[queries.check_config],
    choices={"skills": queries.skill_labels},
    agent_file_parts={"skills": FilePart(agent_files.pack, agent_files.store)},
    rule_groups=[web.rule_groups],
)
