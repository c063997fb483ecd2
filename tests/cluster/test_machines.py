"""Two servers and two workers, as real processes on real PostgreSQL, Redis and nginx. The tests share them."""

import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
import requests
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from playwright.sync_api import expect

from tests.cluster.machines import PREFIX, Api, Web, manage, running_cluster
from tests.cluster.services import program
from tests.features.harnesses import scripts
from tests.features.triggers.conftest import Sender
from tests.fixtures.browser import button, live, say, settled
from tests.fixtures.chat import eventually
from tests.fixtures.commands import copy_migrated_database
from tests.fixtures.harnesses import Puppet


def turn_when(api, session, status):
    def reached():
        turn = api.get(f"sessions/{session['id']}")["turns"][-1]
        assert turn["status"] in (status, "queued", "running", "waiting"), turn
        return turn["status"] == status and turn

    return eventually(reached, timeout=150)


def send(api, session):
    return api.post(f"sessions/{session['id']}/messages", text="Go")["turn"]


def post(cluster, browser, path, form):
    token = next(cookie.value for cookie in browser.cookies if cookie.name.endswith("csrf"))
    return browser.post(f"{cluster.url}/{path}", form, headers={"X-CSRFToken": token, "Origin": cluster.nginx.url})


@contextmanager
def stopped(process):
    process.stop()
    try:
        yield
    finally:
        process.start().ready()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """With the TLS lines switched on. The fault run uses the file as it ships."""
    with (
        running_cluster(tmp_path_factory.mktemp("cluster"), tls=True) as cluster,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("REQUESTS_CA_BUNDLE", cluster.nginx.certificate)
        yield cluster


@pytest.fixture(scope="module")
def signed_in(cluster):
    browser = requests.Session()
    assert browser.get(cluster.webs[0].link()).url == f"{cluster.url}/"
    return browser


@pytest.fixture
def open_page(cluster, signed_in, blank_page):
    def visit(url):
        page = blank_page(ignore_https_errors=True)
        page.context.add_cookies([{"name": c.name, "value": c.value, "url": cluster.url} for c in signed_in.cookies])
        page.fetched, page.sockets = [], []
        page.on("websocket", lambda socket: page.sockets.append(socket.url))
        page.on("response", lambda response: page.fetched.append((response.url, response.status)))
        page.goto(url)
        return live(page)

    return visit


def test_pages_files_the_socket_and_share_links_work_behind_nginx_with_tls_under_a_prefix(cluster, open_page):
    session = cluster.new_session()
    hold = cluster.model.calls("bash", command="echo hi | tee said").says_and_holds("It said", then=" hi.")
    page = open_page(session["url"])

    say(page, "Go")
    button(page, "Approve").click(timeout=150_000)
    expect(page.locator(".reply .prose")).to_have_text("It said")
    hold.release()
    settled(page)

    assert {url.partition("/ws")[0] for url in page.sockets} == {cluster.url.replace("https:", "wss:")}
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


def test_behind_tls_a_password_signs_in_with_secure_cookies_and_a_post_needs_its_token(cluster):
    password = PBKDF2PasswordHasher().encode("made-up-password", "salt", iterations=1)
    columns = "username, password, first_name, last_name, email, is_active, is_staff, is_superuser, date_joined"
    cluster.postgres.query(
        f"INSERT INTO auth_user ({columns}) VALUES ('ada', '{password}', '', '', '', true, false, false, now())"
    )
    browser, url = requests.Session(), f"{cluster.url}/login"
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(url).text)[1]
    form, signed = {"username": "ada", "password": "made-up-password"}, {"csrfmiddlewaretoken": token}

    assert browser.post(url, form, headers={"Origin": cluster.nginx.url}).status_code == 403
    assert browser.post(url, form | signed, headers={"Origin": "https://127.0.0.1:1"}).status_code == 403
    assert browser.post(url, form | signed, headers={"Origin": cluster.nginx.url}).url == f"{cluster.url}/"
    assert {(cookie.secure, cookie.path) for cookie in browser.cookies} == {(True, PREFIX)}


def test_an_approval_and_an_answer_on_another_server_reach_the_turn(cluster):
    here, there = cluster.apis
    session = cluster.new_session()
    cluster.model.calls("bash", command="echo ran | tee said")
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
    page.evaluate("() => document.body.addEventListener('changed:notes', () => (window.isTold = true))")

    with stopped(cluster.redis):
        send(cluster.apis[0], session)
        expect(page.locator(".reply .prose")).to_have_text("So far", timeout=150_000)
        assert "Redis can" in signed_in.get(cluster.url + "/").text
        cluster.apis[1].post(f"sessions/{session['id']}/stop")
        assert hold.disconnected.wait(60)

    eventually(lambda: "Redis can" not in signed_in.get(cluster.url + "/").text)
    eventually(lambda: page.evaluate("() => window.isTold"))  # of every kind of change that it may have missed


def test_triggers_fire_once_through_two_workers_and_both_retire_a_removed_app(cluster, signed_in, rough):
    """In one test, as each waits for something that happens every five seconds."""
    api, server = cluster.apis[0], rough()
    app = api.post("apps", slug="work", command=server.command)
    with_app = cluster.new_session(apps=["work"])
    for resting in cluster.workers:
        resting.signal(signal.SIGSTOP)
        cluster.model.says("Done.")
        send(api, with_app)
        eventually(lambda: len(server.pids) > cluster.workers.index(resting), timeout=150)  # noqa: B023
        turn_when(api, with_app, "completed")
        resting.signal(signal.SIGCONT)
    assert len(server.alive) == 2
    agent = api.post("agents", name="Clockwork", model="openai-chat:scripted")["id"]
    for kind in ("schedules", "subscriptions"):
        form = {"name": kind, "message": f"From the {kind}", "cron": "@yearly"}
        assert post(cluster, signed_in, f"agents/{agent}/{kind}", form).text == ""
    ((hook,),) = cluster.postgres.query("SELECT id FROM playground_trigger WHERE kind = 'subscription'")
    secret = re.search(r"whsec_[\w+/=]+", signed_in.get(f"{cluster.url}/triggers/{hook}/secret").text)[0]
    senders = [Sender(f"{web.url}/hooks/{hook}", secret) for web in cluster.webs]
    asked = len(cluster.model.requests)
    cluster.model.says("Done.").then_says("Done.")

    assert cluster.apis[1].request("DELETE", f"apps/{app['id']}").status_code == 204
    cluster.postgres.query("UPDATE playground_trigger SET next_run_at = now() WHERE kind = 'schedule'")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda sender: sender.standard({}, key="once").status_code, senders))

    fired = "SELECT kind, d.status, t.status FROM playground_trigger g JOIN playground_delivery d ON trigger_id = g.id"
    fired += " LEFT JOIN playground_turn t ON turn_id = t.id ORDER BY kind"
    eventually(lambda: [row[2] for row in cluster.postgres.query(fired)].count("completed") >= 2, timeout=150)
    eventually(lambda: not server.alive)
    assert sorted(answers) == [200, 202]
    assert cluster.postgres.query(fired) == [(kind, "started", "completed") for kind in ("schedule", "subscription")]
    assert len(cluster.model.requests) == asked + 2
    assert cluster.postgres.query("SELECT count(*) FROM playground_trigger WHERE next_run_at > now()") == [(1,)]


@contextmanager
def refusing(cluster, changes, state):
    """PostgreSQL fails these changes with this SQLSTATE. Gives a function that counts its refusals."""
    cluster.postgres.query(
        "CREATE SEQUENCE refusals; CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN PERFORM nextval('refusals'); RAISE {state}; END $$;"
        f" CREATE TRIGGER refuse BEFORE {changes} EXECUTE FUNCTION refuse()"
    )
    try:
        yield lambda: cluster.postgres.query("SELECT last_value - 1 + is_called::int FROM refusals")[0][0]
    finally:
        cluster.postgres.query("DROP FUNCTION refuse CASCADE; DROP SEQUENCE refusals")


def test_workers_wait_out_a_full_disk_and_do_not_stop(cluster):
    workers = "SELECT id FROM procrastinate_workers ORDER BY id"
    cluster.model.says("Done.")
    before, session = cluster.postgres.query(workers), cluster.new_session()

    with refusing(cluster, "UPDATE ON procrastinate_jobs FOR EACH ROW", "disk_full") as refusals:
        send(cluster.apis[0], session)
        eventually(lambda: refusals() > 2)

    turn_when(cluster.apis[0], session, "completed")
    assert cluster.postgres.query(workers) == before


def test_a_job_that_could_not_be_finished_does_not_stay_with_its_worker(cluster):
    turns = "DELETE ON procrastinate_jobs FOR EACH ROW WHEN (old.task_name = 'advance')"
    cluster.model.says("Done.")
    with refusing(cluster, turns, "query_canceled") as refusals:
        send(cluster.apis[0], cluster.new_session())
        eventually(refusals)

    eventually(lambda: not cluster.postgres.query("SELECT 1 FROM procrastinate_jobs WHERE task_name = 'advance'"))


def test_a_message_whose_job_cannot_be_stored_is_refused_whole(cluster):
    api, session = cluster.apis[0], cluster.new_session()
    turns = "INSERT ON procrastinate_jobs FOR EACH ROW WHEN (new.task_name = 'advance')"

    with refusing(cluster, turns, "admin_shutdown"):
        assert api.request("POST", f"sessions/{session['id']}/messages", {"text": "Go"}).status_code == 503

    assert api.get(f"sessions/{session['id']}")["turns"] == []


def test_a_request_rides_out_a_quick_restart_of_postgresql(cluster):
    with ThreadPoolExecutor() as pool:
        with stopped(cluster.postgres):
            answer = pool.submit(cluster.apis[0].request, "GET", "grants")
            eventually(lambda: "takes no connections" in cluster.webs[0].printed())
        assert answer.result().status_code == 200


def test_while_postgresql_is_away_requests_get_503_and_a_running_command_outlives_it(cluster, open_page, tmp_path):
    api = cluster.apis[0]
    session = cluster.new_session(workspace=str(tmp_path), permissions={"mode": "allow"})
    cluster.model.calls("bash", command="echo x >> count; until [ -e go ]; do sleep 0.1; done").then_says("Done.")
    send(api, session)
    eventually((tmp_path / "count").exists, timeout=150)

    page = open_page(session["url"])
    box = page.get_by_role("textbox", name="Message", exact=True)

    with stopped(cluster.postgres), ThreadPoolExecutor() as pool:
        (tmp_path / "go").touch()
        places = [f"{web.url}/{path}" for web in cluster.webs for path in ("api/grants", "healthz")]
        answers = pool.map(lambda place: requests.get(place, headers=api.headers, timeout=25), places)
        box.fill("Keep me")
        box.press("Enter")
        expect(page.get_by_role("alert").filter(has_text="The database is not answering")).to_be_visible()
        expect(box).to_have_value("Keep me")
        assert page.reload().status == 503
        expect(page.get_by_text("The database is not answering")).to_be_visible()
        for answer in answers:
            assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
            assert "database is not answering" in answer.json()["detail"]

    eventually(lambda: all(requests.get(f"{web.url}/healthz").ok for web in cluster.webs))
    assert cluster.tracebacks() == []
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
    checked = manage(cluster.env, "worker", "--check")
    assert (checked.returncode, checked.stderr) == (1, "CommandError: No worker is running.\n")
    cluster.workers[0].options["env"] = cluster.env | {"PLAYGROUND_WORKER_TURNS": "1"}
    cluster.workers[0].start()
    assert turn_when(api, session, "completed")["reply"] == "Done."
    assert "No worker" not in signed_in.get(session["url"]).text

    # It has room for one turn. Another then waits, and background work does not.
    hold, second = cluster.model.says_and_holds("First"), cluster.new_session()
    cluster.model.says("Second")
    send(api, session)
    eventually(lambda: api.get(f"sessions/{session['id']}")["turns"][-1]["reply"])
    send(api, second)
    cluster.postgres.query(
        "INSERT INTO procrastinate_jobs (queue_name, task_name, args)"
        """ VALUES ('background', 'periodic:triggers', '{"timestamp": 0}')"""
    )
    assert manage(cluster.env, "worker", "--check").returncode == 0
    eventually(lambda: not cluster.postgres.query("SELECT 1 FROM procrastinate_jobs WHERE args->>'timestamp' = '0'"))
    assert cluster.postgres.query("SELECT count(*) FROM playground_turn WHERE attempt = 0") == [(1,)]
    hold.release()
    turn_when(api, second, "completed")


def test_a_home_moves_from_sqlite_and_a_dump_restores_it_with_its_waiting_call(cluster, tmp_path):
    sqlite = {name: value for name, value in cluster.env.items() if not name.startswith(("DATA", "PLAYGROUND_URL"))}
    copy_migrated_database(cluster.folder / "home/playground.sqlite3")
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
