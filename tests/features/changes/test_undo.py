"""Recording and undo through real turns."""

import json
import shutil
from datetime import timedelta
from unittest.mock import AsyncMock

import pytest
from django.utils import timezone

from playground.actions.sessions import delete_stale_sessions
from playground.engine.folders import Folder
from playground.features.changes.actions import snapshots
from playground.features.changes.engine.scanning import FILE_BYTES
from playground.features.changes.engine.store import Missing, digest_of
from playground.features.changes.models import Recording
from playground.features.changes.queries import changes_of, store
from playground.features.changes.worker import closing, recorder
from tests.features.changes.folders import WIPE, fill, git, state_of, work_in_progress
from tests.features.harnesses.scripts import begins, call, ends, says, shell
from tests.fixtures.api import Api
from tests.fixtures.chat import eventually

ALLOW = {"mode": "allow"}


def test_wiped_work_is_listed_undone_and_redone(chat, model, workspace, run, changes, undo, api):
    before = work_in_progress(workspace)
    turn = run(WIPE)
    after, history = state_of(workspace), state_of(workspace / ".git")
    paths = ["app.py", "data.bin", "latest", "notes/plan.md", "notes/run.sh"]

    listed = changes(turn)
    assert list(listed) == paths == api.get(f"turns/{turn.pk}")["calls"][0]["changes"]
    assert [item["kind"] for item in listed.values()] == ["modified"] + ["deleted"] * 4
    assert "-    return sum(prices) * tax\n" in listed["app.py"]["diff"]
    assert (listed["data.bin"]["diff"], listed["data.bin"]["undoable"]) == (None, True)
    assert "1 file changed, 4 deleted" in chat.html()

    assert undo(turn) == {"restored": paths, "conflicts": []}
    assert (state_of(workspace), state_of(workspace / ".git")) == (before, history)
    assert undo(turn) == {"restored": [], "conflicts": []}
    assert chat.html().count("Undo restored 5 files.") == 1
    assert chat.client.get("/audit?outcome=undone").content.count(b"Undoing changes to 5 files") == 1

    model.says("I see.").then_says("Yes.")
    chat.send("Next").completed()
    chat.send("Again").completed()
    assert json.dumps(model.requests[-1]).count(f"were restored: {', '.join(paths)}.") == 1

    assert api.post(f"turns/{turn.pk}/redo")["restored"] == paths
    assert state_of(workspace) == after


def test_what_the_user_edits_is_not_the_agents_and_is_left_alone(chat, model, workspace, changes, undo):
    fill(workspace, dict.fromkeys(["waiting", "between", "since", "clean"], "old\n"))
    model.calls("bash", command="echo one | tee -a between since clean")
    model.calls("bash", command="echo two >> between; echo two >> waiting").then_says("Done.")
    turn = chat.send()
    first = turn.waiting_call()
    fill(workspace, {"waiting": "mine\n", "own": "mine\n"})
    chat.approve(first)
    second = turn.waiting_call()
    undo(turn, 409)
    fill(workspace, {"between": "old\none\nmine\n"})
    chat.approve(second)
    turn.completed()
    fill(workspace, {"since": "mine\n"})

    assert not any("+mine" in item["diff"] for item in changes(turn).values())
    assert undo(turn) == {"restored": ["clean", "waiting"], "conflicts": ["between", "since"]}
    texts = {name: data for name, (_, data) in state_of(workspace).items()}
    mine = dict.fromkeys(["waiting", "own", "since"], b"mine\n")
    assert texts == mine | {"between": b"old\none\nmine\ntwo\n", "clean": b"old\n"}
    assert "between, since" in chat.html()


def test_chosen_files_are_undone_alone(workspace, run, undo):
    fill(workspace, {"a": "a", "d/b": "b", "d/c": "c"})
    (workspace / "d").chmod(0o700)
    turn = run("rm -r a d")

    assert "'../a'" in undo(turn, 422, paths=["a", "../a"])["detail"]
    assert undo(turn, paths=[])["restored"] == []
    assert undo(turn, paths=["d/b"])["restored"] == ["d/b"]
    assert state_of(workspace) == {"d/": 0o700, "d/b": (0o644, b"b")}


def test_a_file_too_large_to_keep_is_listed_and_never_deleted(workspace, run, changes, undo):
    with (workspace / "big").open("wb") as file:
        file.truncate(FILE_BYTES + 1)
    turn = run("mv big moved")

    assert [(item["kind"], item["undoable"]) for item in changes(turn).values()] == [
        ("deleted", False),
        ("added", False),
    ]
    assert undo(turn)["conflicts"] == ["big", "moved"]
    assert (workspace / "moved").exists()


def test_commits_switches_and_lost_histories_are_named(chat, workspace, run):
    work_in_progress(workspace)
    fill(workspace, {"node_modules/a": ""})
    run("git checkout -qb fix && git commit -qam 'Add <tax>'", "rm -r node_modules; git reset -q HEAD~")

    made, page = git(workspace, "rev-parse", "--short=7", "HEAD@{1}").decode().strip(), chat.html()
    for said in ("Switched from main to fix.", f"Committed {made} “Add &lt;tax&gt;”.", f"Moved fix from {made}"):
        assert said in page
    assert "Deleted node_modules, whose files are not recorded." in page


def test_a_read_takes_no_snapshot_and_the_first_does_not_hold_up_the_reply(chat, model, workspace, monkeypatch):
    taken, real = [], recorder.snapshot_for
    over = lambda: chat.session.turns.filter(status="completed").exists()  # noqa: E731
    monkeypatch.setattr(recorder, "snapshot_for", lambda *args: (taken.append(1), eventually(over), real(*args))[2])
    fill(workspace, {"a": "a", ".env": "KEY=1", "node_modules/b": ""})
    model.calls("read", path="a").then_says("Read.")
    turn = chat.send()
    turn.completed()

    snapshot = eventually(lambda: snapshots.snapshot_before(turn.row))
    assert len(taken) == 1
    (copy := workspace.with_name(f"{workspace.name}-copy")).mkdir()
    assert snapshots.rebuild(snapshot, copy).dependencies == ["node_modules"]
    assert state_of(copy) == {"a": (0o644, b"a")}


def test_sessions_that_overlap_are_told_apart_or_say_so(chat, chat_for, model, workspace, changes, undo):
    chat.configure(permissions=ALLOW)
    other = chat_for(chat.user, chat.agent)
    model.calls("bash", command="echo a > early; until [ -e go ]; do sleep 0.02; done")
    long = chat.send()
    eventually((workspace / "early").exists)
    model.calls("write", path="written", content="w").calls("bash", command="echo b > either").then_says("Done.")
    short = other.send()
    short.completed()
    undo(short, 409)
    model.says("Done.")
    (workspace / "go").touch()
    long.completed()

    doubts = [{path: bool(item["doubt"]) for path, item in changes(turn).items()} for turn in (long, short)]
    assert doubts == [{"early": False, "either": True, "go": False}, {"either": True, "written": False}]
    assert "can’t tell whether the agent changed 1 file" in chat.html()
    assert undo(long) == {"restored": ["early", "go"], "conflicts": ["either"]}
    assert undo(short, paths=["either"])["restored"] == ["either"]


def test_what_may_be_an_attachment_or_a_moved_history_is_not_deleted(workspace, run, undo):
    fill(workspace, {"sub/.hg/store": "years"})
    turn = run("mkdir uploads; touch uploads/photo.png", "mv sub/.hg old")

    assert undo(turn) == {"restored": [], "conflicts": ["old/store", "uploads/photo.png"]}


def test_a_stopped_command_can_be_undone(chat, model, workspace, undo):
    fill(workspace, {"a": "a"})
    model.calls("bash", command="mv a b; sleep 60")
    turn = chat.configure(permissions=ALLOW).send()
    eventually((workspace / "b").exists)
    chat.stop()

    assert undo(turn)["restored"] == ["a", "b"]


@pytest.mark.parametrize("goes_on", [True, False])
def test_after_a_crash_deleted_files_come_back_and_later_work_stays(
    chat, model, workspace, server, undo, monkeypatch, goes_on
):
    fill(workspace, {"a": "a"})
    model.calls("bash", command="rm a; sleep 60").then_says("Back.")
    turn = chat.configure(permissions=ALLOW).send()
    eventually(lambda: not (workspace / "a").exists())
    with monkeypatch.context() as killed:
        killed.setattr(recorder.Recorder, "finish", AsyncMock())
        server.crash()
    fill(workspace, {"mine": "made while the server was down"})
    if goes_on:
        server.restart()
        turn.completed()
    else:
        chat.stop()
        monkeypatch.setattr(closing, "ABANDONED_SECONDS", 0)
        server.run(closing.tidy())

    assert undo(turn) == {"restored": ["a"], "conflicts": ["mine"]}


def test_an_undo_that_was_cut_short_can_be_finished_or_taken_back(chat, workspace, run, undo, api, monkeypatch):
    fill(workspace, {"a": "a", "b": "b"})
    turn, draft = run("rm a b"), Folder.draft

    def cut_short():
        with monkeypatch.context() as patch:
            patch.setattr(Folder, "draft", lambda at, name, *args, **like: draft(at, {"a": "a"}[name], *args, **like))
            with pytest.raises(KeyError):
                undo(turn)
        assert list(state_of(workspace)) == ["a"]

    cut_short()
    assert b"not finished" in chat.client.get("/audit").content
    api.post(f"turns/{turn.pk}/redo")
    assert state_of(workspace) == {}
    cut_short()
    assert undo(turn) == {"restored": ["a", "b"], "conflicts": []}


def test_a_workspace_that_now_leads_elsewhere_is_not_touched(workspace, run, undo, tmp_path):
    turn = run("echo a > a")
    shutil.move(workspace, moved := tmp_path / "moved")
    workspace.symlink_to(moved)

    assert undo(turn)["conflicts"] == ["a"]
    assert (moved / "a").exists()


def test_a_call_that_could_not_be_recorded_runs_and_says_so(chat, workspace, run, monkeypatch, tmp_path):
    fill(tmp_path, {"store": "This is no database, " * 99})
    monkeypatch.setattr(closing, "store_path", lambda: tmp_path / "store")
    turn = run("touch a")

    assert (workspace / "a").exists()
    assert "This call can’t be undone, as recording it failed (file is not a database)." in chat.html()
    assert snapshots.snapshot_before(turn.row) is None
    assert not Recording.objects.exists()


def test_records_go_with_their_session(chat, workspace, run):
    fill(workspace, {"a": (first := f"first {chat.session.pk}")})
    run(f"printf 'second {chat.session.pk}' > a")
    assert store().read(digest_of(first.encode()))

    delete_stale_sessions(timezone.now() + timedelta(days=1))

    with pytest.raises(Missing):
        store().read(digest_of(f"second {chat.session.pk}".encode()))
    assert first.encode() not in store().path.read_bytes()
    with pytest.raises(Missing):
        store().read(digest_of(first.encode()))


def test_the_store_is_hidden_from_tools(model, run):
    run(f"cp {store().path} .")

    assert "No such file" in model.tool_results()[0]


def test_a_rewind_undoes_the_turns_that_it_folds_away_if_asked(chat, model, workspace, run):
    run("echo 1 > a")
    second = run("echo 2 > a")
    model.calls("bash", command="echo 3 > a; touch pushed", network=True).then_says("Done.")
    chat.approve(chat.send().waiting_call())
    chat.latest().completed()

    fill(workspace, {"pushed": "mine"})

    form = chat.client.get(f"/turns/{second.pk}/rewind").content.decode()
    assert '<span class="mono">pushed</span>' in form
    assert ("2 files changed" in form, "touch pushed" in form, "echo 2" in form) == (True, True, False)
    chat.post(f"/turns/{second.pk}/rewind", expect=[422], text="", undo="on")
    assert (workspace / "a").read_text() == "3\n"
    model.says("Anew.")
    chat.post(f"/turns/{second.pk}/rewind", text="Again", undo="on")

    chat.latest().completed()
    assert state_of(workspace) == {"a": (0o644, b"1\n"), "pushed": (0o644, b"mine")}


def test_a_save_during_a_command_is_said_to_be_undone_and_outlasts_later_edits(chat, model, workspace, undo):
    model.calls("bash", command="touch began; until [ -e mine ]; do sleep 0.02; done").then_says("Done.")
    turn = chat.configure(permissions=ALLOW).send()
    eventually((workspace / "began").exists)
    fill(workspace, {"mine": "My words"})
    turn.completed()

    assert undo(turn)["restored"] == ["began", "mine"]
    assert "while a command or an app ran was undone too" in chat.html()
    fill(workspace, {"mine": "Later"})
    key = changes_of(turn.pk)[1].key
    assert b"".join(chat.client.get(f"/turns/{turn.pk}/changes/{key}/0/after")) == b"My words"


def test_a_diff_is_read_in_its_files_encoding_and_a_conversion_shows(workspace, run, changes):
    for codec in ("cp1251", "utf-16", "utf-8"):
        (workspace / codec).write_bytes("Привет, мир 1\n".encode(codec))
    (workspace / "old").write_bytes("Привет, мир 1\n".encode("cp1251"))

    listed = changes(run("sed -i s/1/2/ cp1251 utf-16; cp utf-8 old"))

    assert [listed[name]["diff"][-14:] for name in ("cp1251", "utf-16")] == ["Привет, мир 2\n"] * 2
    assert "\n-\\xcf\\xf0" in listed["old"]["diff"]


def test_a_retried_turn_hears_of_the_undo(chat, model, undo):
    model.calls("write", path="a", content="a").fails(400).then_says("Done.")
    turn = chat.configure(permissions=ALLOW).send()
    turn.failed()
    undo(turn)

    chat.post(f"/turns/{turn.pk}/retry")

    turn.completed()
    assert "were restored: a." in model.requests[-1]["messages"][-1]["content"]


def test_shares_carry_masked_diffs_only_with_payloads(chat, workspace, run, api):
    key = "ghp_" + "a1B2" * 9
    fill(workspace, {".env": "COLOUR=mauve\n", "settings.py": f"token = '{key}'\nzebra = 1\n"})
    turn = run("mv .env moved; rm s*.py")

    def shared(**options):
        return chat.client.get(api.post(f"turns/{turn.pk}/shares", options, expect=201)["url"]).content.decode()

    bare, full = shared(), shared(include_payloads=True)
    assert ("1 file changed, 2 deleted" in bare, "settings.py" in bare, "zebra" in bare) == (True, False, False)
    assert ("-zebra = 1" in full, key in full, "mauve" in full) == (True, False, False)


def test_only_its_user_reaches_a_turns_changes(chat, chat_for, teammate, workspace, run):
    fill(workspace, {"a.html": "<script>old</script>"})
    turn = run("rm a.html")
    key = changes_of(turn.row)[0].key
    bases = [f"/turns/{turn.pk}/changes", f"{chat.url}/changes", f"/calls/{turn.calls[0].pk}/changes"]
    pages = [base + end for base in bases for end in ("", ".patch", f"/{key}", f"/{key}/0/before")]
    other = chat_for(teammate)

    assert {(chat.client.get(page).status_code, other.client.get(page).status_code) for page in pages} == {(200, 404)}
    old = chat.client.get(pages[3])
    assert (old.content, old["Content-Type"]) == (b"<script>old</script>", "application/octet-stream")
    assert b"<script>" not in chat.client.get(pages[2]).content
    other.post(f"/turns/{turn.pk}/undo", expect=[404])
    Api(teammate).get(f"turns/{turn.pk}/changes", 404)
    Api(teammate).post(f"turns/{turn.pk}/undo", expect=404)


def test_a_harness_that_need_not_ask_is_recorded_but_not_while_it_waits(outside, puppet, changes, undo):
    def makes(name, gate):
        fill(outside.workspace, {name: name})
        puppet.release(gate)

    unasked = [begins("a", **shell("touch unasked")), {"until": "one"}, ends("a")]
    puppet.plays([*unasked, *call("b", {"until": "two"}, **shell("touch asked")), says("Done."), {"until": "three"}])
    turn = outside.send()
    eventually(lambda: turn.calls)
    makes("unasked", "one")
    waiting = turn.waiting_call()
    fill(outside.workspace, {"mine": "mine"})
    outside.approve(waiting)
    eventually(lambda: puppet.choices)
    makes("asked", "two")
    eventually(lambda: turn.view.reply)
    makes("silent", "three")
    turn.completed()

    assert [each.data["changes"] for each in turn.calls] == [["unasked"], ["asked"]]
    assert undo(turn) == {"restored": ["asked", "unasked"], "conflicts": ["silent"]}
