"""Two servers and two workers, as real processes on real PostgreSQL, Redis and nginx. The tests share them."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests
from playwright.sync_api import expect

from tests.cluster.machines import PREFIX, Api, Web, manage, running_cluster
from tests.cluster.services import program
from tests.fixtures.browser import button, live, say, settled
from tests.fixtures.chat import eventually
from tests.fixtures.harnesses import Puppet
from tests.harnesses import scripts


def turn_when(api, session, status):
    def reached():
        turn = api.get(f"sessions/{session['id']}")["turns"][-1]
        assert turn["status"] in (status, "queued", "running", "waiting"), turn
        return turn["status"] == status and turn

    return eventually(reached, timeout=150)


def send(api, session):
    return api.post(f"sessions/{session['id']}/messages", text="Go")["turn"]


@contextmanager
def stopped(process):
    process.stop()
    try:
        yield
    finally:
        process.start().ready()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def signed_in(cluster):
    browser = requests.Session()
    assert browser.get(cluster.webs[0].link()).url == f"{cluster.url}/"
    return browser


@pytest.fixture
def open_page(cluster, signed_in, blank_page):
    def visit(url):
        page = blank_page()
        page.context.add_cookies([{"name": c.name, "value": c.value, "url": cluster.url} for c in signed_in.cookies])
        page.fetched = []
        page.on("response", lambda response: page.fetched.append((response.url, response.status)))
        page.goto(url)
        return live(page)

    return visit


def test_pages_files_the_socket_and_share_links_work_behind_nginx_under_a_prefix(cluster, open_page):
    session = cluster.new_session()
    hold = cluster.model.calls("bash", command="echo hi").says_and_holds("It said", then=" hi.")
    page = open_page(session["url"])

    say(page, "Go")
    button(page, "Approve").click(timeout=150_000)
    expect(page.locator(".reply .prose")).to_have_text("It said")
    hold.release()
    settled(page)

    assert any("/static/" in url for url, _ in page.fetched)
    assert [found for found in page.fetched if found[1] >= 400 or not found[0].startswith(f"{cluster.url}/")] == []
    places = page.evaluate("""() => ["href", "src", "action", "hx-get", "hx-post"].flatMap(name =>
        [...document.querySelectorAll(`[${name}^="/"]`)].map(element => element.getAttribute(name)))""")
    assert [place for place in places if not place.startswith(f"{PREFIX}/")] == []
    api = Api(cluster.url, cluster.token)
    link = api.post(f"turns/{turn_when(api, session, 'completed')['id']}/shares")["url"]
    assert link.startswith(f"{cluster.url}/")
    page.context.clear_cookies()
    page.goto(link)
    expect(page.get_by_text("It said hi.")).to_be_visible()
    assert [found for found in page.fetched if found[1] >= 400] == []


def test_an_approval_and_an_answer_on_another_server_reach_the_turn(cluster):
    here, there = cluster.apis
    session = cluster.new_session()
    cluster.model.calls("bash", command="echo ran")
    fields = {name: {"type": "string"} for name in ("surname", "age")}
    cluster.model.calls("request_input", message="Who?", requestedSchema={"type": "object", "properties": fields})
    cluster.model.says("Done.")
    send(here, session)

    there.post(f"calls/{turn_when(here, session, 'waiting')['calls'][0]['id']}/decision", decision="allow")
    form = turn_when(here, session, "waiting")["calls"][1]
    there.post(f"calls/{form['id']}/answer", action="accept", content={"surname": "Lovelace"})

    assert turn_when(here, session, "completed")["reply"] == "Done."
    ran, answer = cluster.model.tool_results()
    assert ("ran" in ran, "Lovelace" in answer) == (True, True)
    assert list(form["input"]["requestedSchema"]["properties"]) == ["surname", "age"]


def test_an_approval_and_stop_reach_a_live_acp_process_which_ends_with_its_job(cluster, tmp_path):
    def is_gone():
        with suppress(ProcessLookupError):
            return os.kill(puppet.pids[0], 0)
        return True

    here, there = cluster.apis
    puppet = Puppet(tmp_path)
    puppet.plays([*scripts.call("a", **scripts.shell("ls")), {"until": "never"}])
    here.post("harnesses", slug="puppet", command=puppet.command)
    session = cluster.new_session(harness="puppet")
    send(here, session)

    there.post(f"calls/{turn_when(here, session, 'waiting')['calls'][0]['id']}/decision", decision="allow")
    assert eventually(lambda: puppet.choices) == ["allow-once"]
    there.post(f"sessions/{session['id']}/stop")

    eventually(is_gone)


def test_without_redis_text_and_stop_still_arrive(cluster, open_page, signed_in):
    session = cluster.new_session()
    hold = cluster.model.says_and_holds("So far")
    page = open_page(session["url"])

    with stopped(cluster.redis):
        send(cluster.apis[0], session)
        expect(page.locator(".reply .prose")).to_have_text("So far", timeout=150_000)
        assert "Redis can" in signed_in.get(cluster.url + "/").text
        cluster.apis[1].post(f"sessions/{session['id']}/stop")
        assert hold.disconnected.wait(60)

    eventually(lambda: "Redis can" not in signed_in.get(cluster.url + "/").text)


def test_a_running_command_outlives_a_restart_of_postgresql(cluster, tmp_path):
    api = cluster.apis[0]
    session = cluster.new_session(workspace=str(tmp_path), permissions={"mode": "allow"})
    cluster.model.calls("bash", command="echo x >> count; until [ -e go ]; do sleep 0.1; done").then_says("Done.")
    send(api, session)
    eventually((tmp_path / "count").exists, timeout=150)

    cluster.postgres.stop()
    cluster.postgres.start().ready()
    (tmp_path / "go").touch()

    assert [call["state"] for call in turn_when(api, session, "completed")["calls"]] == ["succeeded"]
    assert (tmp_path / "count").read_text() == "x\n"


def test_sigterm_lets_a_command_finish_and_no_worker_is_a_condition_until_one_starts(cluster, signed_in, tmp_path):
    api = cluster.apis[0]
    session = cluster.new_session(workspace=str(tmp_path), permissions={"mode": "allow"})
    cluster.model.calls("bash", command="echo x >> count; until [ -e go ]; do sleep 0.1; done").then_says("Done.")
    assert "No worker" not in signed_in.get(session["url"]).text
    send(api, session)
    eventually((tmp_path / "count").exists, timeout=150)

    for worker in cluster.workers:
        worker.signal(signal.SIGTERM)
    eventually(lambda: all("handing" in worker.printed() for worker in cluster.workers))
    (tmp_path / "go").touch()

    assert [worker.process.wait(90) for worker in cluster.workers] == [0, 0]
    turn = api.get(f"sessions/{session['id']}")["turns"][0]
    assert (turn["status"], turn["calls"][0]["state"]) == ("running", "succeeded")
    assert "No worker is running" in signed_in.get(session["url"]).text
    cluster.workers[0].start()
    assert turn_when(api, session, "completed")["reply"] == "Done."
    assert "No worker" not in signed_in.get(session["url"]).text


def test_a_home_moves_from_sqlite_and_a_dump_restores_it_with_its_waiting_call(cluster, tmp_path):
    sqlite = {name: value for name, value in cluster.env.items() if not name.startswith(("DATA", "PLAYGROUND_URL"))}
    token = manage(sqlite, "token").stdout.strip()
    for name in ("moved", "restored"):
        cluster.postgres.query(f"CREATE DATABASE {name}")
    moved, restored = (sqlite | {"DATABASE_URL": cluster.postgres.url(name)} for name in ("moved", "restored"))
    cluster.model.calls("create_page", title="Running shoes").calls("bash", command="echo é")
    cluster.model.calls("search_notes", query="run").then_says("Done.")
    with Web("sqlite", tmp_path, sqlite) as web:
        api = Api(web.ready().url, token)
        permissions = {"mode": "allow", "rules": {"builtin:bash": "ask"}}
        setup = {"model": "openai-chat:scripted", "toolsets": ["shell", "notes"], "permissions": permissions}
        session = api.post("sessions", agent=api.post("agents", name="A", **setup)["id"])
        send(api, session)
        before = turn_when(api, session, "waiting")
        assert "still running" in manage(moved, "move_to_postgres").stderr

    copied = manage(moved, "move_to_postgres")
    assert (copied.stderr, "Copied" in copied.stdout) == ("", True)
    assert "in use already" in manage(moved, "move_to_postgres").stderr
    dump = str(tmp_path / "dump")
    subprocess.run([program("pg_dump", "postgresql"), "-Fc", "-f", dump, moved["DATABASE_URL"]], check=True)
    subprocess.run([program("pg_restore", "postgresql"), "-O", "-d", restored["DATABASE_URL"], dump], check=True)

    with Web("postgres", tmp_path, restored) as web:
        api = Api(web.ready().url, token)
        assert turn_when(api, session, "waiting") == before
        api.post(f"calls/{before['calls'][1]['id']}/decision", decision="allow")
        calls = turn_when(api, session, "completed")["calls"]
        assert ("é" in calls[1]["output"], "Running shoes" in calls[2]["output"]) == (True, True)
    assert (web.process.returncode, "Traceback" in web.printed()) == (0, False)
