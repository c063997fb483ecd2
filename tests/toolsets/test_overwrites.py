import pytest

from tests.fixtures.notes import NotesTools


@pytest.mark.parametrize("before", ["old\n", None])
@pytest.mark.parametrize("meanwhile", [b"my afternoon's work\n", b"\x00\x01\x02binary"])
def test_a_write_spares_what_was_saved_while_it_waited(chat, model, workspace, before, meanwhile):
    file = workspace / "b.txt"
    if before:
        file.write_text(before)
    model.calls_many(*[("write", {"path": name, "content": "new\n"}) for name in ("a.txt", "b.txt")]).then_says("Done.")
    turn = chat.send()
    waiting = turn.waiting_calls()
    file.write_bytes(meanwhile)

    for call in waiting:
        chat.approve(call)

    turn.completed()
    assert [call.state for call in turn.calls] == ["succeeded", "failed"]
    assert "changed since the user was shown" in turn.calls[1].output
    assert file.read_bytes() == meanwhile


def test_two_approved_writes_to_one_file_both_run(chat, model, workspace):
    model.calls_many(*[("write", {"path": "a.txt", "content": text}) for text in ("1\n", "2\n")]).then_says("Done.")
    turn = chat.send()

    for call in turn.waiting_calls():
        chat.approve(call)

    turn.completed()
    assert (workspace / "a.txt").read_text() == "2\n"


@pytest.mark.parametrize(("touched", "state", "kept"), [(0, "failed", "mine"), (1, "succeeded", "theirs")])
def test_a_note_is_spared_only_where_the_call_would_overwrite_it(chat, model, owner, touched, state, kept):
    notes = NotesTools(owner)
    page = notes("create_page", title="Plan")["id"]
    paragraphs = [{"type": "paragraph", "text": text} for text in ("one", "two")]
    blocks = notes("add_blocks", page=page, blocks=paragraphs)["block_ids"]
    chat.configure(toolsets=["notes"])
    model.calls("update_block", page=page, block=blocks[0], text="theirs").then_says("Done.")
    turn = chat.send()
    call = turn.waiting_call()
    notes("update_block", page=page, block=blocks[touched], text="mine")

    chat.approve(call)

    turn.completed()
    assert turn.calls[0].state == state
    assert kept in str(notes("read_page", page=page))
