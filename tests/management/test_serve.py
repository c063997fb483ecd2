"""The commands as real processes, with the product's own settings."""

import re
import signal
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin, urlsplit

import pytest
import requests
from websockets.sync.client import connect

from tests import forks
from tests.fixtures.chat import eventually
from tests.fixtures.commands import MANAGE, Home


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Two commands set it up at the same moment."""
    home = Home(tmp_path_factory.mktemp("commands") / "a home", migrated=False, start=subprocess.Popen)
    (home.path / "static").mkdir(parents=True)
    (home.path / "static/mine.css").touch()
    with ThreadPoolExecutor() as pool:
        made = list(pool.map(lambda arguments: home.run("token", *arguments), [[], ["--user", "ada"]]))
    assert [(result.stderr, len(result.stdout.split())) for result in made] == [("", 1)] * 2
    home.owner, home.ada = ({"Authorization": f"Bearer {result.stdout.strip()}"} for result in made)
    home.start = forks.Fork
    return home


def test_a_first_start_signs_the_owner_in_and_a_restart_keeps_a_waiting_call(home):
    def api(path, body=None):
        return requests.request("POST" if body else "GET", f"{origin}/api/{path}", json=body, headers=home.owner).json()

    browser = requests.Session()
    with home.serving(stop=signal.SIGINT) as (link, origin):
        starter = api("agents")["items"][-1]
        landing = browser.get(link)
        assert (landing.url, starter["name"] in landing.text) == (f"{origin}/", True)
        assert requests.get(link).status_code == 403
        folder = {"name": "A", "workspace": str(home.path.parent)}
        assert requests.post(f"{origin}/api/agents", json=folder, headers=home.ada).status_code == 403

        script = browser.get(urljoin(origin, re.search(r'src="(\S+/app\.\w+\.js)"', landing.text)[1]))
        assert (script.headers["Content-Encoding"], "immutable" in script.headers["Cache-Control"]) == ("gzip", True)
        assert browser.get(urljoin(script.url, re.search(r'"(\./morph\.\w+\.js)"', script.text)[1])).ok

        second = home.run("serve", "--port", "0", "--no-browser")
        assert (second.returncode, "already running" in second.stderr) == (1, True)
        assert home.run("token").stdout.startswith("pg_")

        api(
            f"sessions/{api('sessions', {'agent': starter['id']})['id']}/messages",
            {"text": "run echo hello | tee greeting.txt"},
        )
        [call] = eventually(lambda: api("waiting-calls")["items"])
    collected = (home.path / "playground-static/fingerprint").stat().st_mtime_ns

    with home.serving() as (fresh_link, origin):
        assert urlsplit(fresh_link).path != urlsplit(link).path
        assert browser.get(origin).url == f"{origin}/"
        api(f"calls/{call['id']}/decision", {"decision": "allow"})
        eventually(lambda: "hello" in api(f"calls/{call['id']}")["output"])

    assert (home.path / "playground-static/fingerprint").stat().st_mtime_ns == collected
    assert (home.path / "static/mine.css").exists()
    assert [stat.S_IMODE(path.stat().st_mode) for path in [home.path, home.path / "secret.key"]] == [0o700, 0o600]


def test_behind_a_proxy_everything_lives_under_the_prefix(home, tmp_path):
    public = "https://agents.example"
    with home.serving("--workspace", str(tmp_path), PLAYGROUND_URL=f"{public}/team/play/") as (link, origin):
        assert link.startswith(f"{public}/team/play/login/")
        headers = {"Host": "agents.example"}
        response = requests.get(link.replace(public, origin), headers=headers, allow_redirects=False)
        assert {(cookie.secure, cookie.path) for cookie in response.cookies} == {(True, "/team/play")}
        headers["Cookie"] = "; ".join(f"{cookie.name}={cookie.value}" for cookie in response.cookies)

        while response.is_redirect:
            assert response.headers["Location"].startswith("/team/play/")
            response = requests.get(origin + response.headers["Location"], headers=headers, allow_redirects=False)
        assert tmp_path.name in response.text
        paths = re.findall(r'(?:href|src|action|hx-get|hx-post|data-socket)="(/[^"]*)"', response.text)
        assert len(paths) > 10
        assert [path for path in paths if not path.startswith("/team/play/")] == []

        style = next(path for path in paths if path.endswith(".css"))
        for path in [style, style.removeprefix("/team/play"), "/team/play/healthz", "/healthz"]:
            assert requests.get(origin + path, headers=headers).status_code == 200
        newest = requests.get(f"{origin}/team/play/api/agents", headers=home.owner).json()["items"][0]
        assert (newest["workspace"], newest["url"].startswith(f"{public}/team/play/")) == (str(tmp_path), True)
        socket_options = {"origin": public, "additional_headers": {"Cookie": headers["Cookie"]}, "proxy": None}
        with connect(f"ws{origin[4:]}/team/play/ws", **socket_options) as live:
            assert live.ping().wait(60)


def test_the_version_is_ours_and_not_djangos(home, pytestconfig):
    version = home.run("--version").stdout.strip()

    assert f'\nversion = "{version}"\n' in (pytestconfig.rootpath / "pyproject.toml").read_text()


def test_a_busy_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = forks.run([*MANAGE, "serve", "--port", str(port), "--no-browser"], home.env)

    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"CommandError: Port {port} is in use. Choose another with --port.\n"


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["serve", "--workspace", __file__], {}, "must be a folder"),
        (["token", "--user", "two words"], {}, "can't be a user name"),
        (["token"], {"PLAYGROUND_HOME": __file__}, "as PLAYGROUND_HOME"),
        (["token"], {"PLAYGROUND_URL": "agents.example"}, "PLAYGROUND_URL must look like"),
        (["token"], {"DATABASE_URL": "mysql://x"}, "DATABASE_URL must start with"),
        (["token"], {"PLAYGROUND_LOG_LEVEL": "loud"}, "PLAYGROUND_LOG_LEVEL must be"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(home, arguments, variables, cause):
    result = forks.run([*MANAGE, *arguments], home.env | variables)

    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1), result.stderr
    assert cause in result.stderr
