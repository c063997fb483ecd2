import pytest

from playground.actions.model_keys import use_model
from tests.fixtures.building import Builder

SECTIONS = ("instructions", "model", "tools", "skills", "permissions", "sandbox", "starters", "changes", "missed")


@pytest.fixture
def builder(chat):
    return Builder(chat)


def test_a_draft_runs_in_build_mode_only_and_the_turn_records_it(builder, chat, model):
    model.says("One").says("Two")
    builder.edit(instructions="Speak like a pirate.")

    tried = builder.try_out()
    tried.completed()
    builder.edit(instructions="Changed afterwards.")
    plain = chat.send()
    plain.completed()

    assert [("pirate" in str(request)) for request in model.requests] == [True, False]
    assert tried.row.config.instructions == "Speak like a pirate."
    assert plain.row.draft is None
    assert builder.agent.revision.number == 1


def test_saving_makes_one_revision_with_its_message(builder):
    builder.edit({"name": "Pirate", "mode": "ask", "rule:builtin:bash": "deny", "toolset:notes": "on"})
    builder.save(message="Stricter")
    builder.save()

    agent = builder.agent
    assert (agent.name, agent.revision.number, agent.revision.message, agent.draft) == ("Pirate", 2, "Stricter", None)
    assert agent.config.permissions.model_dump() == {"mode": "ask", "rules": {"builtin:bash": "deny"}}
    assert agent.revisions.get(number=1).config.name == "Helper"


def test_an_edit_that_is_undone_leaves_no_draft(builder):
    builder.edit({"toolset:files": ""})
    builder.edit({"toolset:files": "on"})

    assert builder.agent.draft is None


def test_text_that_is_not_valid_is_kept_but_neither_run_nor_saved(builder, tmp_path):
    folder = tmp_path / "later"
    draft = builder.edit(workspace=str(folder), instructions="Kept", model="nonsense")

    assert (draft.config.workspace, draft.config.model, draft.config.instructions) == (
        "",
        "openai-chat:scripted",
        "Kept",
    )
    assert f'value="{folder}"' in builder.panel("tools")
    assert "There is no folder" in builder.panel("tools")
    builder.save(expect=(422,))

    folder.mkdir()
    draft = builder.edit(model="demo")
    assert (draft.config.workspace, draft.faults) == (str(folder), {})


@pytest.mark.parametrize("edit", [{"workspace": "/"}, {"folders": "/"}, {"network": "on"}, {"harness": "codex"}])
def test_a_draft_gives_an_ordinary_user_nothing_that_is_for_staff(chat_for, outsider, edit):
    builder = Builder(chat_for(outsider))

    draft = builder.edit(edit)

    assert builder.agent.draft is None
    assert "Only staff" in draft.faults[next(iter(edit))]


def test_a_harness_waits_for_a_model_that_suits_it(builder):
    builder.edit(model="google:gemini-pro")
    assert "can't use google:gemini-pro" in builder.edit(harness="codex").faults["harness"]

    draft = builder.edit(model="demo")
    assert (draft.config.harness, draft.faults) == ("codex", {})


def test_a_stale_draft_is_a_conflict_and_merging_keeps_both_sides(builder, chat):
    builder.edit({"instructions": "Mine", "effort": "low", "rule:builtin:read": "ask"})
    chat.configure(instructions="Theirs", permissions={"rules": {"builtin:bash": "deny"}})

    assert "based on v1, but v2" in builder.save(expect=(409,)).content.decode()
    assert "You both changed instructions" in builder.panel()
    builder.edit(name="Still stale")
    builder.save(expect=(409,))
    builder.post("draft/merge", expect=(409,), base=1)
    builder.post("draft/merge")
    builder.save()

    config = builder.agent.config
    assert (config.name, config.instructions, config.effort) == ("Still stale", "Mine", "low")
    assert config.permissions.rules == {"builtin:bash": "deny", "builtin:read": "ask"}
    assert builder.agent.revisions.get(number=2).config.instructions == "Theirs"


def test_an_edit_from_a_page_that_missed_a_revision_is_a_conflict(builder, chat):
    chat.configure(instructions="Theirs", effort="high")

    builder.edit(instructions="Typed over v1", base=1)

    builder.save(expect=(409,))
    builder.post("draft/merge")
    assert (builder.draft.config.instructions, builder.draft.config.effort) == ("Typed over v1", "high")


def test_connecting_a_model_does_not_make_the_draft_stale(builder, chat):
    builder.edit(instructions="Mine")
    use_model(chat.agent, "demo", None, by=chat.user)
    assert not builder.draft.missed

    chat.agent = builder.agent
    chat.configure(model="openai-chat:scripted")
    assert builder.draft.missed == ["model"]


def test_the_build_kit_is_lent_in_build_mode_and_never_saved(builder, chat, model):
    model.says("One").says("Two")
    assert not builder.edit(build_kit="on").exists
    builder.edit(instructions="Hi")
    builder.save()

    lent = builder.try_out()
    lent.completed()
    chat.send().completed()

    assert [("discover_tools" in str(request["tools"])) for request in model.requests] == [True, False]
    assert "platform" not in str(builder.agent.revision.fields)


def test_every_rule_is_listed_with_its_sentence_and_text_stays_text(builder):
    builder.edit({"rule:linear:create_issue": "deny", "rule:nonsense": "ask", "instructions": "</textarea><b>\x00"})

    html = builder.panel(*SECTIONS, "rules-shell", "rules-other")

    assert "Running a command" in html
    assert "Creating a Linear issue" in html
    assert "A rule names a source and a tool" in html
    assert "<b>" not in html


@pytest.mark.parametrize("data", [{"colour": "red"}, {"app": "on"}, {"name:x": "y"}, {"base": "soon"}, {"base": "²"}])
def test_a_request_that_no_page_makes_is_refused(builder, data):
    builder.post("draft", expect=(422,), **data)


def test_restoring_adds_a_revision_unless_another_came_first(builder, chat):
    chat.configure(instructions="Second")
    builder.post("revisions/1/restore", expect=(409,), base=1)
    builder.post("revisions/1/restore")

    revision = builder.agent.revision
    assert (revision.number, revision.message, revision.config.instructions) == (3, "Restored v1", "")
    assert "+Second" in chat.client.get(f"{builder.url}/revisions/2").content.decode()
    assert chat.client.get(f"{builder.url}/revisions/{10**30}").status_code == 404


def test_an_old_revision_is_tried_in_a_session_pinned_to_it(builder, chat):
    chat.configure(instructions="Second")

    url = builder.post("revisions/1/try").headers["HX-Redirect"]

    assert chat.agent.sessions.exclude(revision=None).get().revision.number == 1
    assert "Pinned" in chat.client.get(url).content.decode()


def test_the_sandbox_summary_promises_nothing_of_an_outside_harness(builder, chat):
    chat.configure(harness="pi", model="demo")

    assert "Not used by this harness" in builder.panel()
    assert "No network" not in builder.panel()


def test_nobody_else_reaches_an_agent(builder, chat_for, teammate):
    client = chat_for(teammate).client
    reads = ["configuration", "card", "menu", "revisions", "revisions/1", "revisions/1/export"]
    writes = ["draft", "draft/save", "draft/merge", "draft/discard", "duplicate", "archive", "unarchive"]
    writes += ["revisions/1/restore", "revisions/1/try"]

    assert {client.get(f"{builder.url}/{path}").status_code for path in reads} == {404}
    assert {client.post(f"{builder.url}/{path}", {"base": 1}).status_code for path in writes} == {404}
