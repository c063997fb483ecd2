import asyncio
import json

import pytest

from playground.features.apps.domain.failures import AppDown, OutcomeUnknown


def test_the_time_server_answers_and_reports_a_bad_zone(linked, real_server):
    app = linked([real_server("time")])

    assert json.loads(app.call("get_current_time", timezone="Asia/Tokyo").text)["timezone"] == "Asia/Tokyo"
    assert app.call("get_current_time", timezone="Mars/Olympus").is_error


def test_the_filesystem_server_writes_a_file_and_its_result_is_not_doubled(linked, real_server, tmp_path):
    app = linked([real_server("filesystem"), str(tmp_path)])

    app.call("write_file", path=str(tmp_path / "a.txt"), content="héllo")

    assert (tmp_path / "a.txt").read_text() == "héllo"
    assert app.call("read_text_file", path=str(tmp_path / "a.txt")).text == "héllo"
    assert [tool.name for tool in app.known.tools if tool.off] == []


def test_the_memory_server_gets_its_environment(linked, real_server, tmp_path):
    app = linked([real_server("memory")], env={"MEMORY_FILE_PATH": str(tmp_path / "graph.jsonl")})

    result = app.call("create_entities", entities=[{"name": "Ada", "entityType": "person", "observations": []}])

    assert [entity["name"] for entity in json.loads(result.text)] == ["Ada"]
    assert "Ada" in (tmp_path / "graph.jsonl").read_text()


@pytest.mark.parametrize("transport", ["stdio", "streamableHttp", "sse"])
def test_every_kind_of_result_arrives_over(transport, linked, real_server, everything):
    if transport == "stdio":
        app = linked([real_server("everything")])
    else:
        app = linked(url=everything.start(transport).url.replace("/mcp", "/sse" if transport == "sse" else "/mcp"))
    app.answer = {"action": "accept", "content": {"name": "Ada"}}

    assert app.call("echo", message="hi").text == "Echo: hi"
    assert [image.media_type for image in app.call("get-tiny-image").images] == ["image/png"]
    assert "temperature" in json.loads(app.call("get-structured-content", location="Chicago").text)
    app.call("trigger-long-running-operation", duration=0.3, steps=3)
    assert app.progress[:2] == ["1 of 3", "2 of 3"]
    app.listing()
    assert "Ada" in app.call("trigger-elicitation-request").text
    assert "name" in app.questions[0].schema["properties"]


def test_a_call_after_a_restart_reconnects_and_one_cut_off_is_not_sent_again(linked, everything):
    app = linked(url=everything.start().url)
    app.listing()
    everything.kill()
    with pytest.raises(AppDown, match=f"no connection to 127.0.0.1:{everything.port}"):
        app.call("echo", message="down")
    everything.start()
    assert app.call("echo", message="up").text == "Echo: up"
    everything.kill()
    everything.start()
    assert app.call("echo", message="unnoticed").text == "Echo: unnoticed"

    async def cut_off():
        call = asyncio.create_task(app.calling("trigger-long-running-operation", duration=20, steps=200))
        await app.waiting(lambda: app.progress)
        everything.kill()
        await call

    with pytest.raises(OutcomeUnknown):
        app.run(cut_off())
