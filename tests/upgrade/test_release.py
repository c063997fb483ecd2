"""What the last release stored opens whole. Its own code, taken from git's history, makes the data folder."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import httpx2
import psycopg
import pytest

from tests.cluster.services import Missing, Postgres
from tests.fixtures.chat import eventually
from tests.fixtures.commands import Home
from tests.scripted import ScriptedModel, calls_many, says

RELEASE = "f713ebb"
ROOT = Path(__file__).parents[2]
PASSING = ("condition", "passwordattempt", "signinlink")
DROPPED = ("context_budgets",)
"""A cache, which is now kept on each step."""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.xfail(f"This copy of the project lacks the history back to {RELEASE}.")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def home(request, tmp_path):
    home = Home(tmp_path / "home", migrated=False)
    with ExitStack() as stack:
        if request.param == "postgresql":
            try:
                home.env["DATABASE_URL"] = stack.enter_context(Postgres(tmp_path)).ready().url()
            except Missing as missing:
                pytest.skip(str(missing))
        yield home


def answer(body):
    last = body["messages"][-1]
    if last["role"] == "tool" or last["content"] == "Queued":
        return says("Noted.\n\n```error\nA headline\n```")
    if last["content"] == "Count":
        return calls_many(("bash", {"command": "echo x >> count"}), ("write", {"path": "old.txt", "content": "new\n"}))
    return calls_many(
        ("create_page", {"title": "Plans", "content": "# First\n\nSome text"}),
        ("create_database", {"title": "Tasks", "properties": [{"name": "Name", "type": "text"}]}),
        ("create_row", {"database": "Tasks", "values": {"Name": "One"}}),
        ("write", {"path": "note.txt", "content": "A note\n"}),
    )


def stored(home):
    """Every row of our tables, as the database has it."""
    url = home.env.get("DATABASE_URL")
    listing = "table_name FROM information_schema.tables" if url else "name FROM sqlite_master WHERE type = 'table'"
    tables = {}
    with closing(psycopg.connect(url) if url else sqlite3.connect(home.path / "playground.sqlite3")) as database:
        for (name,) in database.execute(f"SELECT {listing}").fetchall():
            if name.startswith("playground_") and "fts" not in name and not name.endswith(PASSING):
                rows = database.execute(f"SELECT * FROM {name}")
                tables[name] = [dict(zip([column[0] for column in rows.description], row, strict=True)) for row in rows]
    return tables


def holds(new, old):
    """Whether `new` is `old`, with at most more keys."""
    if isinstance(old, dict):
        return all(key in DROPPED or holds(new.get(key), value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_the_releases_data_opens_whole_and_its_waiting_calls_run_once(release, home, monkeypatch):
    with ScriptedModel().always(answer) as model:
        with monkeypatch.context() as patch:
            patch.setattr("tests.fixtures.commands.MANAGE", [sys.executable, str(release / "manage.py")])
            with home.serving() as (_, origin):
                fill = [sys.executable, Path(__file__).with_name("fill_release.py"), origin, model.url]
                env = home.env | {"PYTHONPATH": str(release)}
                filled = subprocess.run(fill, env=env, capture_output=True, text=True)
        assert filled.returncode == 0, filled.stderr
        old, before = json.loads(filled.stdout), stored(home)
        assert [name for name, rows in before.items() if not rows and not name.endswith("_users")] == []

        with home.serving() as (_, origin), httpx2.Client(base_url=origin, trust_env=False, timeout=60) as http:
            after = stored(home)
            for table, rows in before.items():
                assert [row for row in rows if not any(holds(new, row) for new in after[table])] == [], table

            http.cookies, http.headers["Authorization"] = old["cookies"], f"Bearer {old['token']}"
            for address, text in old["pages"].items():
                assert text in http.get(address).raise_for_status().text, address
            turn = old["turn"]["id"]
            assert holds(http.get(f"/api/turns/{turn}").json(), old["turn"])
            assert holds(http.get(f"/turns/{turn}/export.json").json(), old["turn_file"])

            for call in old["waiting"]["calls"]:
                decide = f"/api/calls/{call['id']}/decision"
                assert [http.post(decide, json={"decision": "allow"}).status_code for _ in "12"] == [200, 409]
            eventually(lambda: http.get(f"/api/turns/{old['waiting']['id']}").json()["status"] == "completed")
            assert [Path(old["workspace"], name).read_text() for name in ("count", "old.txt")] == ["x\n", "new\n"]

            csrf = re.search(r'csrfmiddlewaretoken" value="(\w+)"', http.get("/agents/import").text)[1]
            form = {"data": {"csrfmiddlewaretoken": csrf}, "files": {"file": old["agent_file"].encode()}}
            imported = http.post("/agents/import", **form, follow_redirects=True)
            assert "Did you mean builtin:bash?" in imported.raise_for_status().text
