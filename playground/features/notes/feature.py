from playground.domain.feature import Feature, Toolset
from playground.domain.tools import PLAYGROUND
from playground.features.notes import tools
from playground.features.notes.web import blocks, databases, pages

NOTES = Feature(
    name="notes",
    urls=[*pages.route, *blocks.route, *databases.route],
    slots=[("nav.work", "features/notes/_nav.html")],
    tools=[tools.tools],
    toolsets=[Toolset("notes", PLAYGROUND, sorted(tools.TOOLS), "Notes", "Read and change your pages and databases.")],
)
