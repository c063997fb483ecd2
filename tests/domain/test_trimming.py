import random

import pytest

from playground.domain.cuts import clip_results, cut_notice, fewer_pictures, plan_cut, record_of, summary_size
from playground.domain.messages import AssistantMessage, CallRequest, Image, ToolMessage, UserMessage
from playground.domain.trimming import Learnt, Limit, Trim, bytes_in, size_of, without_middle


def exchange(*outputs):
    calls = tuple(CallRequest(id=f"c{number}", name="read") for number in range(len(outputs)))
    results = [ToolMessage(call_id=call.id, name="read", text=text) for call, text in zip(calls, outputs, strict=True)]
    return [AssistantMessage(calls=calls), *results]


def fitted(messages, trim, budget):
    if size_of(trim.apply(messages)) > budget and (cut := plan_cut(messages, trim, budget, {})) is not trim:
        trim = cut.model_copy(update={"summary": "s" * summary_size(budget)})
    return clip_results(messages, trim, budget)


@pytest.mark.parametrize("seed", range(20))
def test_any_session_fits_with_its_first_and_latest_message_and_no_call_parted_from_its_result(seed):
    chance = random.Random(seed)
    budget = chance.choice([8000, 30_000, 100_000])
    messages, trim, said = [], Trim(), []
    for number in range(80):
        if not number or chance.random() < 0.2:
            said.append(UserMessage(text=f"{number} " + "ü" * chance.choice([10, 100, budget // 20])))
            messages.append(said[-1])
        else:
            messages += exchange(*("x" * chance.choice([5, 900, 30_000]) for _ in range(chance.randint(1, 4))))
        trim = Trim.model_validate_json(fitted(messages, trim, budget).model_dump_json())

        sent = trim.apply(messages)

        assert size_of(sent) <= budget
        assert sent[0] == said[0]
        assert said[-1] in sent
        called = [call.id for message in sent if isinstance(message, AssistantMessage) for call in message.calls]
        assert called == [message.call_id for message in sent if isinstance(message, ToolMessage)]


def test_a_pasted_log_gives_way_before_a_short_rule_and_the_user_is_told():
    texts = ["Fix the build.", "Never rename it.", *["log " * 3000] * 3, "Go on."]
    messages = [message for text in texts for message in (UserMessage(text=text), *exchange("x" * 3000))]

    trim = fitted(messages, Trim(), 20_000)

    assert {"Fix the build.", "Never rename it.", "Go on."} <= {message.text for message in trim.apply(messages)}
    assert "no longer sees 3 messages of yours in full" in cut_notice(messages, trim, {})


def test_the_record_of_much_work_still_holds_the_task_whole():
    task = "A rule. " * 200
    messages = [UserMessage(text=task), *(message for _ in range(300) for message in exchange("x" * 900))]

    record = record_of(messages, 10_000)

    assert task in record
    assert bytes_in(record) <= 10_000


@pytest.mark.parametrize(("sizes", "left"), [([10, 10, 10, 11], [11]), ([10, 900, 10], [10, 10]), ([10], [])])
def test_the_oldest_pictures_go_first_unless_one_outweighs_the_rest(sizes, left):
    messages = [UserMessage(text="", images=tuple(Image(media_type="image/png", data="A" * size) for size in sizes))]

    [sent] = fewer_pictures(messages, Trim()).apply(messages)

    assert [len(image.data) for image in sent.images] == left


def test_a_step_stored_before_there_were_summaries_still_shows_what_it_sent():
    messages = [UserMessage(text="Old"), UserMessage(text="Go"), *exchange("a" * 900), *exchange("b" * 900)]

    sent = Trim.model_validate({"dropped": 1, "elided": 4, "clip": 3, "marker": "[gone]"}).apply(messages)

    assert [message.text for message in sent] == ["Go", "", "[gone]", "", "bbb\n[gone]"]


def test_a_text_is_shortened_between_characters():
    assert without_middle("é" * 100, 20, "…") == "ééééé\n…\néé"


def test_what_refusals_taught_is_forgotten_when_the_context_is_raised():
    learnt = Learnt(limit=Limit(stated=4096, most=9000))

    assert learnt.room(4096, 1000).budget == 8000
    assert learnt.room(32_768, 1000).budget > 80_000
