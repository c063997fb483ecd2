"""Turns that one grant releases start one by one, as the process has room, and keep no other turn waiting."""

from playground.models.sessions import Turn
from playground.worker import advance


def test_released_turns_wait_while_the_process_is_busy_and_other_turns_do_not(chat, chat_for, model, monkeypatch):
    busy = [True]
    monkeypatch.setattr(advance, "is_busy", lambda: busy[0])
    monkeypatch.setattr(advance, "MOST_LOOKS", 10_000)
    turns = []
    for number, each in enumerate([chat_for(chat.user, chat.agent), chat_for(chat.user, chat.agent), chat]):
        model.calls("write", path=f"{number}.txt", content="x")
        turns.append(each.send())
        turns[-1].waiting_call()
    model.always("Done.")

    chat.approve(turns[-1].waiting_call(), always="on")
    turns[-1].completed()
    chat.send().completed()

    assert Turn.objects.filter(status="running").count() == 2
    busy[0] = False
    for turn in turns:
        turn.completed()
