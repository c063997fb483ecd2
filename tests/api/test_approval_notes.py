from playground.queries.history import history_of


def test_a_note_that_comes_with_an_approval_reaches_the_model(api, chat, model):
    model.calls("write", path="a.txt", content="a").then_says("Done.")
    turn = chat.send()

    api.post(f"calls/{turn.waiting_call().pk}/decision", {"decision": "allow", "note": "Only this once"}, expect=200)

    turn.completed()
    result = history_of(chat.session.pk).messages[-2]
    assert "Only this once" in result.text
    assert "Created a.txt" in result.text
