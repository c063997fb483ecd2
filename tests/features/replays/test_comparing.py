import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from playground.actions.sessions import delete_stale_sessions
from playground.features.replays.domain import Deed, deed_of, lined_up
from playground.features.replays.models import Case, Replay
from playground.models.agents import Agent
from playground.models.sessions import Share
from tests.fixtures.chat import SentTurn
from tests.scripted import steps

KEY = "sk-ant-api03-" + "Zq7" * 20


def deeds(text):
    return [Deed(word[0], word) for word in text.split()]


@pytest.mark.parametrize(
    ("variants", "rows"),
    [
        (["r1 e1 b1"], "00 11 22"),
        (["r1 g1 e2 b1"], "00 -1 12 23"),
        (["b1"], "0- 1- 20"),
        (["r1 w1 b1", "l1 r1 e1"], "--0 001 112 22-"),
        (["", "r1 e1 b1 b2"], "0-0 1-1 2-2 --3"),
    ],
)
def test_calls_line_up_by_being_equal_and_then_by_their_tool(variants, rows):
    found = lined_up(deeds("r1 e1 b1"), list(map(deeds, variants)))

    assert " ".join("".join("-" if at is None else str(at) for at in row) for row in found) == rows


def test_a_file_is_the_same_by_any_spelling_of_its_path():
    def same(tool, *paths):
        return len({deed_of(tool, {"path": path}, "/work") for path in paths}) == 1

    assert same("builtin:read", "a.py", "./a.py", "/work/a.py")
    assert not same("builtin:read", "shop/a.py", "/workshop/a.py")
    assert not same("app:read", "a.py", "./a.py")


def test_a_shared_comparison_is_masked_and_has_details_only_when_asked(chat, model, replay):
    model.calls("ls").then_says("Nothing here.")
    (turn := chat.send(f"Use {KEY}")).completed()
    model.calls("write", path="plan.txt", content=f"visible words\n{KEY}\n")
    model.calls("write", path=".env", content="plain words\n").then_says(f"<script>x</script> {KEY}")
    replay(turn, changes={"instructions": f"Private words {KEY}"}).completed()

    def shared(**options):
        chat.post(f"/turns/{turn.pk}/compare/share", **options)
        made = chat.post(f"/shares/{Share.objects.latest('created_at').pk}/publish").content.decode()
        return Client().get(re.search(r'value="http[^"]*(/s/[^"]+)"', made)[1]).content.decode()

    brief, detailed = shared(), shared(payloads="on")

    for page in (brief, detailed):
        assert "First difference" in page
        assert not re.search(f"Zq7Zq7|plain words|<script|hx-|{turn.pk}", page)
    assert [(words in brief, words in detailed) for words in ("plan.txt", "visible words", "Private words")] == [
        (False, True)
    ] * 3


def test_a_setup_is_saved_only_over_the_revision_that_was_shown(chat, model, replay):
    model.always("Hello.")
    (turn := chat.send()).completed()
    again = replay(turn, changes={"instructions": "Be brief."})
    chat.configure(effort="high")

    chat.post(f"/replays/{again.replay}/save", expect=[409], base=1)
    assert "-high" in chat.client.get(f"/replays/{again.replay}/save").content.decode()
    chat.post(f"/replays/{again.replay}/save", base=2)

    assert Agent.objects.get().config == again.row.config


def test_cases_show_which_behave_differently_on_the_draft_and_outlast_pruning(chat, model):
    def answer(body):
        last = body["messages"][-1]
        if last["role"] == "tool":
            return "Done."
        careful = "Be careful" in body["messages"][0]["content"] and last["content"] == "Second"
        return steps.calls("glob", pattern="*") if careful else steps.calls("ls")

    model.always(answer)
    for name in ("First", "Second"):
        (turn := chat.send(name)).completed()
        chat.post(f"/turns/{turn.pk}/case", name=name)
    chat.post(f"/turns/{turn.pk}/case", expect=[422], name=" ")
    Agent.objects.update(draft=chat.agent.config.changed({"instructions": "Be careful"}).model_dump(), draft_base=1)
    assert "Try the draft on 2 cases" in chat.html("build")
    assert "Its cases will go too" in chat.client.get(f"{chat.url}/delete").text

    def table():
        return " ".join(
            re.sub("<[^>]+>", "", chat.client.get(f"/agents/{chat.agent.pk}/cases").content.decode()).split()
        )

    chat.post(f"/agents/{chat.agent.pk}/cases/run")
    for each in Replay.objects.all():
        SentTurn(each.turn_id).completed()

    assert "1 of 2 behaves differently on the draft" in table()
    assert "First Same calls and files unknown unknown Second Differs at call 1" in table()
    Agent.objects.update(draft=None)
    assert table().count("on an earlier setup") == 2
    later = timezone.now() + timedelta(days=1)
    delete_stale_sessions(later)
    assert Case.objects.count() == 2
    for case in Case.objects.all():
        chat.post(f"/cases/{case.pk}/remove")
    assert delete_stale_sessions(later) == 1
