import shutil
from types import SimpleNamespace

import pytest

from playground.actions import conditions as actions
from playground.actions.conditions import set_conditions
from playground.domain.conditions import Finding
from playground.domain.feature import installed
from playground.models.agents import Agent, Condition
from playground.queries import conditions as queries
from playground.queries.conditions import banner_for
from playground.worker import conditions, runner

GB = 10**9


@pytest.fixture
def check(server):
    """Runs the checks once, with the background runner stopped so that nothing else does."""
    server.run(runner.stop())
    return lambda: server.run(conditions.check_conditions())


@pytest.fixture(autouse=True)
def disk(monkeypatch):
    usage = SimpleNamespace(total=100 * GB, free=50 * GB)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


def headlines(user, agent=None):
    return [condition.headline for condition in banner_for(user, agent).conditions]


def test_a_missing_key_is_a_condition_until_it_is_set_and_nothing_is_contacted(chat, model, check, monkeypatch):
    chat.configure(model="anthropic:claude")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "")

    check()
    assert headlines(chat.user) == ["No API key for Anthropic"]
    assert "ANTHROPIC_API_KEY" in chat.html()

    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    check()
    assert (headlines(chat.user), model.received) == ([], [])


def test_a_condition_goes_when_its_check_is_no_more(owner, check):
    set_conditions("retired", [Finding("Down", "For good")])
    assert headlines(owner) == ["Down"]

    check()

    assert headlines(owner) == []


def test_a_missing_workspace_keeps_its_since_and_starts_anew_after_a_fix(chat_for, owner, check, tmp_path):
    chat_for(owner, workspace=str(tmp_path))
    tmp_path.rmdir()

    check()
    first = Condition.objects.get()
    check()
    assert (first.headline, Condition.objects.get().since) == ("The workspace is missing", first.since)

    tmp_path.mkdir()
    check()
    assert not Condition.objects.exists()

    tmp_path.rmdir()
    tmp_path.write_text("A file, not a folder")
    check()
    assert Condition.objects.get().since > first.since


@pytest.mark.parametrize(
    ("total", "free", "is_low"), [(100, 0.9, True), (100, 2, False), (1, 0.5, False), (1, 0, True)]
)
def test_a_nearly_full_disk_is_shown_once_to_everyone(
    chat_for, owner, outsider, check, disk, tmp_path, total, free, is_low
):
    chat_for(owner, workspace=str(tmp_path))
    disk.total, disk.free = total * GB, free * GB

    check()

    assert headlines(owner) == headlines(outsider) == ["The server’s disk is nearly full"] * is_low


def test_an_agents_condition_is_for_its_user_and_its_sessions(chat_for, owner, teammate, outsider, check):
    one, two = (chat_for(owner, name=name, model="google:gemini") for name in ("One", "Two"))
    fine = chat_for(owner)

    check()

    (shown,) = banner_for(owner).conditions
    assert set(shown.agents) == {one.agent, two.agent}
    assert headlines(teammate) == headlines(outsider) == headlines(owner, fine.agent) == []
    assert chat_for(teammate).client.get(f"/agents/{one.agent.pk}/conditions").status_code == 404

    Agent.objects.update(archived=True)
    check()
    assert not Condition.objects.exists()


def test_a_check_that_breaks_clears_nothing(chat, check, monkeypatch):
    async def rains():
        return [Finding("It rains <b>\0", staff_only=True)]

    async def breaks():
        raise OSError

    monkeypatch.setitem(installed().conditions, "weather", rains)
    check()
    monkeypatch.setitem(installed().conditions, "weather", breaks)
    chat.configure(model="google:gemini")
    check()

    assert headlines(chat.user) == ["It rains <b>", "No API key for Google"]
    assert "It rains &lt;b&gt;" in chat.html()


def test_pages_are_told_only_of_a_change(owner, outsider, monkeypatch):
    told = []
    monkeypatch.setattr(actions, "signal_user", lambda user_id, name: told.append(user_id))
    set_conditions("test", [Finding("Down", "One", staff_only=True)])
    since, told[:] = Condition.objects.get().since, []

    set_conditions("test", [Finding("Down", "One", staff_only=True)])
    assert not told

    set_conditions("test", [Finding("Down", "Two", staff_only=True)])
    assert owner.pk in told
    assert [(row.detail, row.since) for row in Condition.objects.all()] == [("Two", since)]
    assert (headlines(owner), headlines(outsider)) == (["Down"], [])


def test_an_unchanged_banner_is_not_sent_again(client, owner, monkeypatch):
    client.force_login(owner)
    url = f"/conditions?shown={banner_for(owner).version}"
    assert client.get(url).status_code == 204

    monkeypatch.setattr(queries, "conditions_now", lambda: [Finding("Found while rendering")])

    assert b"Found while rendering" in client.get(url).content
