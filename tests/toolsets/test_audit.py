"""Rules that every tool of ours keeps. The tools come from the registry, so a new one is audited as it arrives."""

import re
from dataclasses import replace
from itertools import combinations, count

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from jsonschema import Draft202012Validator

from playground.domain import limits
from playground.domain.arguments import argument_fault
from playground.domain.config import AgentConfig
from playground.domain.errors import Refusal
from playground.domain.gate import Basis
from playground.domain.tools import PLAYGROUND, Effect, ToolError, ToolResult
from playground.engine.workspace import Workspace
from playground.features.skills.models import SkillVersion
from playground.models.calls import ToolCall
from playground.queries.agents import toolsets
from playground.queries.drafts import Draft
from playground.toolsets.tool import RunningCall, TurnContext, tools_for
from playground.web.panel import rule_groups
from resolver import describe
from resolver.ours import OWN_TOOLS
from tests.fixtures.notes import NotesTools

UNKNOWN = "zqxjkv"
NUMBERS = count()
PAGING = {"offset", "cursor", "before"}
OVERLAPS = [
    ("append_to_page", "add_blocks"),
    ("set_db_cell", "update_row"),
    ("read_page", "inspect_page_structure"),
    ("search_notes", "list_pages"),
    ("describe_database", "list_db_views"),
    ("describe_database", "get_db_row"),
    ("create_page", "create_database"),
    ("create_property", "update_property"),
    ("write", "edit"),
    ("ls", "glob"),
    ("ask_user", "request_input"),
    ("rename_agent", "commit_revision"),
]
"""Pairs of which either could do some of the other's job."""
ANSWERS = {"path": "plan.txt", "page": "Reading plan", "database": "Books"}
"""For an argument that names something, what the tool that an error points to must show."""


class Registry:
    def __init__(self, server, context):
        self.server, self.context = server, context
        self.tools = {tool.spec.name: tool for tool in server.run(tools_for(context))}
        self.specs = [tool.spec for tool in self.tools.values()]

    def call(self, name, arguments):
        tool = self.tools[name]
        assert argument_fault(tool.spec.schema, arguments) == "", name
        stored = ToolCall.objects.create(session=self.context.session, turn=self.context.turn, basis=Basis.USER)
        try:
            return self.server.run(tool.run(RunningCall(stored.pk, arguments, lambda text: None, None)))
        except (ToolError, Refusal) as error:
            return ToolResult(str(error), is_error=True)

    def named_in(self, text):
        return [word for word in re.findall(r"\b[a-z_]+\b", text) if word in self.tools]


@pytest.fixture
def registry(server, chat, model):
    manifest = b"---\nname: release-notes\ndescription: Writes release notes.\n---\nBegin with the date.\n"
    chat.post("/skills/upload", (302,), file=SimpleUploadedFile("SKILL.md", manifest))
    skill = SkillVersion.objects.get()
    chat.configure(toolsets=list(toolsets()), skills=[str(skill.pk)])
    model.says("Ready.")
    turn = chat.send().reaches("completed").row
    (chat.workspace / "plan.txt").write_text("Read more.")
    notes = NotesTools(chat.user)
    notes("create_page", title="Reading plan")
    notes("create_database", title="Books")
    workspace = Workspace(chat.workspace)
    return Registry(server, TurnContext(chat.user, chat.agent, chat.session, turn, chat.agent.config, workspace))


def parts_of(schema):
    """Every key and value anywhere in a schema."""
    if isinstance(schema, dict):
        return [part for key, value in schema.items() for part in (key, *parts_of(value))]
    return [part for item in schema for part in parts_of(item)] if isinstance(schema, list) else [str(schema)]


def told_by(spec):
    """All the prose that a model gets about a tool."""
    return " ".join([spec.description, *(part for part in parts_of(spec.schema) if " " in part)])


def made_up(schema):
    """The least that fits a schema, naming nothing that exists."""
    if "enum" in schema:
        return schema["enum"][0]
    match schema.get("type"):
        case "object":
            return {name: made_up(schema["properties"][name]) for name in schema.get("required", [])}
        case "array":
            return [made_up(schema.get("items", {}))]
        case "integer" | "number":
            return schema.get("minimum", 1)
        case "boolean":
            return True
    return f"{UNKNOWN}{next(NUMBERS)}"


def test_each_tool_has_a_sound_schema_a_sentence_and_for_a_write_a_preview(registry):
    assert {"read", "ask_user", "create_page", "discover_tools", "read_skill"} <= registry.tools.keys()
    faults = []
    for name, tool in registry.tools.items():
        Draft202012Validator.check_schema(tool.spec.schema)
        words = describe(name)
        if words.tool != tool.spec.identity or words.running.split()[0] == words.done.split()[0]:
            faults.append(f"{name} reads as {words.done!r} of {words.tool}")
        if tool.spec.effect is Effect.WRITE and tool.preview is None:
            faults.append(f"{name} writes, and shows the dock nothing")
    assert faults == []


def test_the_panel_and_the_resolver_list_the_tools_that_each_toolset_has(registry, server, chat):
    assert {spec.name for spec in registry.specs if spec.source == PLAYGROUND} == OWN_TOOLS
    for toolset in toolsets():
        config = chat.configure(toolsets=[toolset], skills=[]).agent.config
        offered = server.run(tools_for(replace(registry.context, config=config)))

        listed = [row.key for group in rule_groups(chat.user, Draft(chat.agent), ()) for row in group.rows]

        assert sorted(listed) == sorted(tool.spec.identity for tool in offered), toolset


def test_a_description_names_only_tools_and_arguments_that_exist(registry):
    verbs = {name.split("_")[0] for name in registry.tools}
    known = {*registry.tools, *parts_of([spec.schema for spec in registry.specs] + [AgentConfig.model_json_schema()])}

    named = {(spec.name, word) for spec in registry.specs for word in re.findall(r"\b[a-z]+_[a-z_]+\b", told_by(spec))}

    assert [(tool, word) for tool, word in named if word.split("_")[0] in verbs and word not in known] == []


def test_a_tool_that_gives_a_part_states_its_cap_and_the_way_to_the_rest(registry):
    paged = [(spec, way) for spec in registry.specs for way in PAGING & spec.schema.get("properties", {}).keys()]

    assert len(paged) >= 10
    assert [spec.name for spec, way in paged if not (re.search(r"\d", spec.description) and way in told_by(spec))] == []


def test_tools_that_overlap_say_so(registry):
    def names(one, other):
        return other in registry.named_in(told_by(registry.tools[one].spec))

    def asks(spec):
        return spec.effect, sorted(spec.schema.get("required", [])), spec.name.split("_")[0]

    # The same verb on the same arguments is an overlap, whether or not anyone has listed it.
    alike = [(a.name, b.name) for a, b in combinations(registry.specs, 2) if asks(a) == asks(b) and not is_apart(a)]
    pairs = [pair for pair in OVERLAPS + alike if set(pair) <= registry.tools.keys()]

    assert [(one, other) for one, other in pairs if not (names(one, other) or names(other, one))] == []


def is_apart(spec):
    """Tools that need no argument, or only an id, are told apart by their names."""
    return set(spec.schema.get("required", [])) <= {"id", "name"}


def test_an_unknown_name_gets_an_error_that_points_to_a_tool_with_the_answer(registry):
    faults, followed = [], set()
    for spec in registry.specs:
        if spec.name == "bash" or spec.effect is Effect.QUESTION:
            continue
        arguments = made_up(spec.schema)
        if "path" in spec.schema.get("properties", {}):
            arguments["path"] = made_up({})
        result = registry.call(spec.name, arguments)
        if not (getattr(result, "is_error", False) and UNKNOWN in result.text):
            continue
        if spec.name == "read_skill":
            # Nothing else lists skills, so the error itself must.
            assert "release-notes" in result.text
            continue
        readers = [name for name in registry.named_in(result.text) if registry.tools[name].spec.effect is Effect.READ]
        answers = [registry.call(name, {}) for name in readers if not registry.tools[name].spec.schema.get("required")]
        wanted = next((ANSWERS[name] for name in arguments if name in ANSWERS), "")
        if any(not answer.is_error and wanted in answer.text for answer in answers):
            followed.add(spec.name)
        else:
            faults.append(f"{spec.name}: {result.text}")

    assert faults == []
    assert {"read", "edit", "read_page", "set_db_cell"} <= followed


def test_a_cut_result_gives_the_total_and_the_way_on_and_reaches_the_model_whole(registry, chat, model):
    for number in range(2345):
        (chat.workspace / f"file-{number:04}.log").touch()
    (chat.workspace / "long.txt").write_text(("needle " + "x" * 90 + "\n") * 4321)
    NotesTools(chat.user)("create_page", title="Long", content="x" * 234_567)
    crowded = [
        ("read", {"path": "long.txt"}, "4321"),
        ("ls", {}, "2347"),
        ("glob", {"pattern": "*.log"}, "2345"),
        ("grep", {"pattern": "needle", "path": "long.txt"}, "4321"),
        ("read_page", {"page": "Long"}, "234567"),
    ]
    model.calls_many(*((name, arguments) for name, arguments, _ in crowded)).says("Seen.")

    chat.send().completed()

    faults = []
    for (name, arguments, total), sent in zip(crowded, model.tool_results(), strict=True):
        assert sent == registry.call(name, arguments).text
        assert len(sent) < limits.RESULT_CHARS
        if total not in sent.replace(",", "") or "offset" not in sent:
            faults.append(f"{name}: {sent[-120:]}")
    assert faults == []
