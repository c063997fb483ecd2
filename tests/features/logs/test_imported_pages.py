import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from playground.actions.sessions import delete_session
from playground.features.logs import engine, queries
from playground.features.logs.actions import importing
from playground.models.sessions import Session
from playground.queries.audit import Filters, audit_lines
from playground.queries.conditions import setups_in_use
from playground.queries.search import search
from playground.queries.sessions import due_turn_ids
from playground.queries.timeline import timeline_of
from tests.features.logs.conftest import ClaudeLog, PiLog, views
from tests.fixtures.browser import live, row, serious_faults

KEY = "sk-ant-api03-" + "aB3dE5fG7h" * 4
EDIT = {"file_path": "/home/ada/shop/a.py", "old_string": "old", "new_string": "<b>new</b>"}


def busy_log():
    log = ClaudeLog().user("Tidy the shop").calls("a", "Edit", EDIT).result("a", "ok")
    log.calls("b", "Bash", {"command": "git commit -am x"}).result("b", f"Größe {KEY}").add(type="hologram", key=KEY)
    log.calls("c", "Bash", {"command": "rm x"}).result("c", "This command requires approval", error=True)
    return log.calls("d", "Task", {"description": "Look around", "prompt": "Look"})


def test_an_imported_session_is_listed_read_only_and_no_business_of_the_gate(imports, api, client):
    session = imports.session(busy_log().says("Overloaded", isApiErrorMessage=True))
    turn = session.turns.get()
    client.force_login(imports.user)

    assert [each["origin"] for each in api.get("sessions")["items"]] == ["claude"]
    assert [call["changes"] for call in api.get(f"turns/{turn.pk}")["calls"]] == [["a.py"], [], [], []]
    (change,) = api.get(f"turns/{turn.pk}/changes")["items"]
    assert (change["path"], change["kind"], change["undoable"]) == ("a.py", "modified", False)
    assert change["diff"].startswith("--- a/a.py\n+++ b/a.py\n@@\n-")
    api.post(f"sessions/{session.pk}/messages", {"text": "Hi"}, expect=409)
    assert "has no records of its files" in client.get(f"/turns/{turn.pk}/changes").text
    api.post("sessions", {"agent": str(session.agent_id)}, expect=409)
    for action in ("retry", "rewind"):
        assert client.post(f"/turns/{turn.pk}/{action}", {"text": "Hi"}).status_code == 409
    assert (api.get("agents")["items"], due_turn_ids(), audit_lines(Filters(None), None)) == ([], [], [])
    assert list(session.turns.values_list("status", "dropped")) == [("failed", "")]


def test_its_exports_and_its_share_are_masked(imports, client):
    log = busy_log().user(f"<bash-stdout>{KEY}</bash-stdout>")
    turn = imports.session(log).turns.get()
    client.force_login(imports.user)

    pages = [client.get(reverse(name, args=[turn.pk])) for name in ("turn_export_md", "turn_export_json")]
    for page in [*pages, client.post(reverse("share_preview", args=[turn.pk]))]:
        text = page.getvalue().decode()
        assert "Tidy the shop" in text
        assert KEY[12:] not in text


def test_only_its_user_reaches_it(imports, client, teammate):
    session = imports.session(busy_log())
    call = session.calls.get(wire_id="a")
    paths = [f"/imports/{session.agent_id}", f"/sessions/{session.pk}/origin", f"/sessions/{session.pk}/as-subagent"]
    paths += [f"/calls/{call.pk}/logged-diffs", f"/turns/{call.turn_id}/logged-diffs"]

    for user, status in ((imports.user, 200), (teammate, 404)):
        client.force_login(user)
        assert {client.get(path).status_code for path in paths} == {status}
    assert search(teammate, "tidy").hits == []


@pytest.mark.parametrize(
    ("query", "kind"),
    [("IDY shop", "message"), ("edited a.py", "call"), ("commits", "call"), ("rm", "call"), ("GRÖß", "result")],
)
def test_search_finds_it_once_through_the_index(imports, monkeypatch, query, kind):
    monkeypatch.setattr(engine, "BATCH_BYTES", 1)
    monkeypatch.setattr(queries, "FIRST_LOT", 1)
    session = imports.session(busy_log())

    assert [hit.kind for hit in search(imports.user, query).hits] == [kind]
    delete_session(session)
    assert search(imports.user, query).hits == []


def test_search_reads_no_turn_that_lacks_the_word(imports):
    wanted = imports.session(busy_log()).turns.get()
    imports(PiLog().user("Something else"), "other.jsonl")

    assert list(queries.turns_that_may_match(imports.user, queries.Terms.parse("tidy"))) == [[wanted.pk.hex]]


def test_an_upload_names_the_file_that_is_no_log(owner, client):
    client.force_login(owner)
    files = [SimpleUploadedFile("a.jsonl", busy_log().bytes), SimpleUploadedFile("<i>.jsonl", b"{}")]

    first = client.post("/imports", {"logs": files}, follow=True).content.decode()

    assert "Imported 1 new session: 1 message and 4 calls." in first
    assert "Skipped &lt;i&gt;.jsonl: it is no session log" in first
    assert Session.objects.get().user == owner


def test_a_slow_double_click_keeps_the_report_and_a_reload_uploads_nothing(owner, visit):
    page, posts = visit(owner, "/imports"), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.get_by_label("Logs").set_input_files([{"name": "a.jsonl", "mimeType": "", "buffer": busy_log().bytes}])
    button = page.get_by_role("button", name="Import")
    place = button.bounding_box()

    button.click()

    expect(page.locator("#report")).to_contain_text("Imported 1 new session")
    assert button.bounding_box()["y"] == pytest.approx(place["y"], abs=2)  # The second click meets no link.
    page.reload()
    assert len(posts) == 1
    expect(page.locator("#report")).to_have_count(0)


def test_a_log_is_uploaded_read_and_then_followed_in_the_browser(imports, visit, monkeypatch):
    log = busy_log()
    child = ClaudeLog(isSidechain=True, agentId="x").user("Look").says("The subagent’s answer")
    page = visit(imports.user, "/")
    page.get_by_role("link", name="Upload logs").click()
    files = [{"name": f"{n}.jsonl", "mimeType": "", "buffer": each.bytes} for n, each in enumerate([log, child])]
    page.get_by_label("Logs").set_input_files(files)
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Tidy the shop").click()

    page.get_by_role("link", name="Chat", exact=True).click()
    page.wait_for_url("**mode=chat")
    expect(live(page).locator("#origin")).to_contain_text("Imported from Claude Code, read-only.")
    expect(page.locator("#composer")).to_have_count(0)
    page.get_by_text("Changed 1 file").click()
    expect(page.locator(".edits .added")).to_have_text("+<b>new</b>")
    page.locator(".group > summary").click()
    row(page, "Running a sub-task").locator("summary").first.click()
    expect(page.locator(".subagent")).to_contain_text("The subagent’s answer")
    assert serious_faults(page) == []

    monkeypatch.setattr(importing, "nudge_session", lambda _: None)  # As from another process.
    monkeypatch.setattr(importing, "signal_user", lambda *_: None)
    imports(log.result("d", "Found").says("All tidy."))

    expect(page.locator(".turn")).to_contain_text("All tidy.")
    expect(row(page, "Ran a sub-task")).to_have_count(1)


def test_only_a_call_that_ran_takes_time_in_the_inspector_and_a_project_needs_no_model(imports):
    (view,) = views(imports.session(busy_log()))

    calls = [entry for entry in timeline_of(view).entries if entry.kind == "call"]
    assert [[span["end"] - span["start"] for span in entry.spans] for entry in calls] == [[1], [1], [], []]
    assert setups_in_use() == []
