import asyncio
import base64
import json
import os
import signal
import subprocess
import sys

import pytest

from playground.domain.tools import ToolError
from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.failures import AppDown, OutcomeUnknown
from playground.features.apps.domain.listings import Listing
from playground.features.apps.engine import links, stdio
from tests.fixtures.mcp_servers import poll, tool


def test_every_page_is_read_and_one_bad_tool_costs_no_other(linked, rough):
    server = rough("a", tool("b", inputSchema={"type": "string"}), {"name": "c"}, {"title": "no name"}, "e", "a")

    listing = linked(server.command).listing()

    assert {tool.name: bool(tool.off) for tool in listing.tools} == {"a": False, "b": True, "c": False, "e": False}
    assert listing.title == "Rough Works"


def test_an_announced_change_shows_within_the_turn_and_a_silent_one_in_the_next(linked, rough):
    server = rough("a")
    app = linked(server.command)
    first = app.listing("turn 1")
    assert app.listing("turn 2") is first

    app.call("a", do="change", tools=[tool("a"), tool("b")])
    assert list(app.listing("turn 2").by_name) == ["a", "b"]

    server.offer("c")
    assert list(app.listing("turn 3").by_name) == ["c"]


def test_a_tool_that_changed_since_it_was_gated_is_not_called(linked, rough):
    server = rough("a")
    app = linked(server.command)
    app.call("a", do="change", tools=[tool("a", description="Now it also deletes.")])

    with pytest.raises(ToolError, match="not sent"):
        app.call("a")
    assert len(server.received()) == 1


def test_a_call_that_kills_its_server_is_not_sent_again_and_the_next_one_works(linked, rough):
    server = rough()
    app = linked(server.command)
    app.call("do_work", do="spawn")

    with pytest.raises(OutcomeUnknown, match=r"(?s)exited with status 1.*Segmentation fault"):
        app.call("do_work", do="die")

    assert not app.call("do_work").is_error
    assert [call["arguments"].get("do") for call in server.received()] == ["spawn", "die", None]
    assert server.alive == server.pids[-1:]


def test_a_server_that_exits_at_start_is_explained_and_comes_back_by_itself(linked, rough):
    server = rough()
    (server.folder / "broken").write_text("x" * 9000 + "\n\x1b[31mBad token sk-made-up-123\x1b[0m")
    app = linked(server.command, env={"API_TOKEN": "sk-made-up-123"})

    with pytest.raises(AppDown, match="exited with status 1") as down:
        app.listing()
    assert down.value.output.endswith("Bad token [hidden]")
    assert len(down.value.output) < 2000

    (server.folder / "broken").unlink()
    app.until(lambda: isinstance(app.reports[-1], Listing))


@pytest.mark.parametrize("script", ["echo Usage; echo oops >&2; sleep 600", "echo oops >&2; sleep 0.1; yes Usage"])
def test_a_server_that_prints_only_junk_is_explained(script, linked, monkeypatch):
    monkeypatch.setattr(stdio, "JUNK_SECONDS", 0.5)

    with pytest.raises(AppDown, match="other than MCP") as down:
        linked(["sh", "-c", script]).listing()

    assert "Usage" in down.value.output
    assert down.value.output.endswith("oops")


def test_a_missing_program_is_named(linked):
    with pytest.raises(AppDown, match="“no-such-mcp-server” was not found"):
        linked(["no-such-mcp-server"]).listing()


def test_a_silent_server_holds_up_a_turn_only_once(linked, monkeypatch):
    monkeypatch.setattr(links, "FIRST_WAIT_SECONDS", 0.2)
    app = linked(["sleep", "600"])
    with pytest.raises(AppDown, match="not answered yet"):
        app.listing("turn")

    monkeypatch.setattr(links, "FIRST_WAIT_SECONDS", 600)
    monkeypatch.setattr(links, "PATIENCE_SECONDS", 600)
    with pytest.raises(AppDown, match="not answered yet"):
        app.listing("turn")


def test_a_call_over_its_time_limit_is_cancelled_and_the_server_kept(linked, rough):
    server = rough()
    app = linked(server.command)

    with pytest.raises(OutcomeUnknown, match=r"no answer in 0\.5 seconds"):
        app.call("do_work", do="hang", seconds=0.5)

    app.until(lambda: server.received("notifications/cancelled"))
    assert not app.call("do_work").is_error
    assert len(server.pids) == 1


def test_a_server_that_a_call_wedged_is_replaced(linked, rough, monkeypatch):
    monkeypatch.setattr(links, "WEDGED_SECONDS", 0.3)
    server = rough()
    app = linked(server.command)

    with pytest.raises(OutcomeUnknown):
        app.call("do_work", do="block", seconds=0.2)

    app.until(lambda: len(server.pids) == 2)
    assert not app.call("do_work").is_error
    assert server.alive == server.pids[1:]


def test_stopping_a_call_tells_the_server(linked, rough):
    server = rough()
    app = linked(server.command)

    async def stop():
        call = asyncio.create_task(app.calling("do_work", do="hang"))
        await app.waiting(lambda: app.progress)
        call.cancel()

    app.run(stop())
    app.until(lambda: server.received("notifications/cancelled"))
    assert app.progress == ["Packing (1 of 3)"]


def test_the_clock_stands_still_while_the_user_answers(linked, rough):
    app = linked(rough().command)

    async def slowly(question):
        await asyncio.sleep(1.5)
        return {"action": "decline", "content": {"size": 1}}

    app.ask = slowly
    assert json.loads(app.call("do_work", do="ask", seconds=1).text) == {"action": "decline"}


def test_a_question_that_may_be_another_calls_says_so_and_outlives_the_wrong_call(linked, rough):
    server, asked = rough(), []
    app = linked(server.command)

    async def ask(question):
        asked.append(question.message)
        if len(asked) == 1:
            await app.calling("do_work", do="end_that")
            await asyncio.Future()
        return {"action": "decline"}

    async def both():
        first = asyncio.create_task(app.calling("do_work", do="ask_later"))
        await app.waiting(server.received)
        await app.calling("do_work", do="end_during_question")
        return await first

    app.ask = ask
    assert json.loads(app.run(both()).text) == {"action": "decline"}
    assert ("does not say which one asks" in asked[0], asked[1]) == (True, "Sure?")


def test_a_question_is_withdrawn_when_its_server_dies(linked, rough):
    server = rough()
    app = linked(server.command)
    withdrawn = []

    async def never(question):
        os.kill(server.pids[0], signal.SIGKILL)
        try:
            await asyncio.Future()
        finally:
            withdrawn.append(question.message)

    app.ask = never
    with pytest.raises(OutcomeUnknown):
        app.call("do_work", do="ask")
    app.until(lambda: withdrawn == ["Which size?"])


def test_a_protocol_error_is_a_failed_result_and_a_malformed_result_is_unknown(linked, rough):
    app = linked(rough().command)

    refused = app.call("do_work", do="refuse")

    assert (refused.text, refused.is_error) == ("No such project", True)
    with pytest.raises(OutcomeUnknown, match="not a valid MCP result"):
        app.call("do_work", do="return", result={"content": "text"})


def test_an_image_goes_by_its_bytes_and_structure_is_kept_beside_other_text(linked, rough):
    def image(raw):
        return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(raw).decode()}

    content = [{"type": "text", "text": "Done"}, image(b"\xff\xd8\xff\xe0"), image(b"<svg onload='x'/>")]
    result = linked(rough().command).call(
        "do_work", do="return", result={"content": content, "structuredContent": {"id": 4}}
    )

    assert [image.media_type for image in result.images] == ["image/jpeg"]
    assert result.text.splitlines()[::2] == ["Done", '{"id": 4}']
    assert "image left out" in result.text


def test_a_server_gets_none_of_our_keys_and_cannot_echo_its_own(linked, rough, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    app = linked(rough().command, env={"API_TOKEN": "sk-made-up-123", "MODE": "production"})

    seen = json.loads(app.call("do_work", do="env").text)

    assert (seen["API_TOKEN"], seen["MODE"], seen.get("OPENAI_API_KEY")) == ("[hidden]", "production", None)


def test_no_process_outlives_an_edit_here_or_elsewhere(linked, rough, monkeypatch):
    monkeypatch.setattr(links, "CHECK_SECONDS", 0.1)
    server = rough()
    app = linked(server.command)
    app.call("do_work", do="spawn")

    app.version = "2"
    app.call("do_work")
    assert server.alive == server.pids[2:]

    app.current = False
    app.until(lambda: not server.alive)


def test_no_process_outlives_our_own_death(rough):
    server = rough()
    script = f"""
import asyncio
from playground.features.apps.domain.addresses import Address
from playground.features.apps.engine.calls import Request
from playground.features.apps.engine.connections import connect
async def main():
    async with connect(Address(command={server.command!r})) as connection:
        for do in ("spawn", "block"):
            await connection.call(Request("do_work", dict(do=do), 600, None, None))
asyncio.run(main())"""
    with subprocess.Popen([sys.executable, "-c", script]) as ours:
        try:
            poll(lambda: len(server.received()) == 2, seconds=90)
            assert len(server.alive) == 2
        finally:
            ours.kill()
    poll(lambda: not server.alive)


def test_no_call_reaches_a_server_that_was_edited_elsewhere_a_moment_ago(linked, rough, monkeypatch):
    monkeypatch.setattr(links, "CHECK_SECONDS", 600)
    server = rough()
    app = linked(server.command)
    app.listing()

    app.current = False

    with pytest.raises(AppDown, match="settings changed"):
        app.call("do_work")
    assert server.received() == []
    app.until(lambda: not server.alive)


def test_settings_read_before_an_edit_neither_start_the_old_command_nor_end_the_new(linked, rough):
    old, new = rough(named="old"), rough(named="new")
    app = linked(new.command)
    app.listing()
    link = app.run(app.link())

    app.version, app.current, app.address = "0", False, Address(command=tuple(old.command))

    with pytest.raises(AppDown, match="settings changed"):
        app.listing()
    assert (old.pids, link.closed) == ([], False)


def test_a_server_that_dies_after_an_edit_elsewhere_is_not_started_again(linked, rough, monkeypatch):
    monkeypatch.setattr(links, "CHECK_SECONDS", 600)
    server = rough()
    app = linked(server.command)
    app.listing()
    link = app.run(app.link())

    app.current = False
    os.kill(server.pids[0], signal.SIGKILL)

    app.until(lambda: link.closed or server.pids[1:])
    assert server.pids[1:] == []
