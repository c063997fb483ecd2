from playground.models.events import ErrorEvent

BLOCK = "```error\nCan't reach the tracker\nSet TRACKER_URL.\n```"


def test_a_block_becomes_an_error_where_it_happened_and_the_turn_goes_on(chat, model):
    model.says(list(f"Before.\n{BLOCK}\nAfter."))

    view = chat.send().completed()

    assert [item.kind for item in view.items] == ["text", "error", "text"]
    assert view.reply == "Before.\n\nAfter."
    error = ErrorEvent.objects.get()
    assert (error.headline, error.detail, error.source) == ("Can't reach the tracker", "Set TRACKER_URL.", "agent")
    assert model.requests[0]["messages"][0]["content"].count("```error") == 1


def test_a_restated_block_is_recorded_once_in_a_session_across_restarts(chat, chat_for, model, server):
    model.always(BLOCK)
    chat.send().completed()
    server.restart()

    again = chat.send().completed()
    chat_for(chat.user, chat.agent).send().completed()

    assert [item.kind for item in again.items] == ["error_repeated"]
    assert "reported earlier" in chat.html()
    assert (ErrorEvent.objects.filter(session=chat.session).count(), ErrorEvent.objects.count()) == (1, 2)


def test_a_block_in_a_tools_output_a_message_or_reasoning_is_no_error(chat, model, workspace):
    (workspace / "log").write_text(BLOCK)
    model.calls("read", path="log").then_says("Read.", reasoning=BLOCK)

    chat.send(BLOCK).completed()

    assert not ErrorEvent.objects.exists()
