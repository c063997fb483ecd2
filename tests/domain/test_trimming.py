from playground.domain.messages import AssistantMessage, CallRequest, ToolMessage, UserMessage
from playground.domain.trimming import Trim, fit, size_of


def turn(number, output, words="Done."):
    call = CallRequest(id=f"c{number}", name="read")
    result = ToolMessage(call_id=call.id, name="read", text=output)
    return [UserMessage(text=f"Ask {number}"), AssistantMessage(calls=(call,)), result, AssistantMessage(text=words)]


def test_a_history_that_fits_is_untouched():
    assert fit(turn(1, "x" * 100), 1000) == Trim()


def test_the_oldest_tool_output_goes_first_and_no_more_than_needed():
    messages = [*turn(1, "a" * 5000), *turn(2, "b" * 5000), UserMessage(text="Now")]
    trim = fit(messages, 6000)

    sent = trim.apply(messages)

    assert [message.text[:7] for message in sent if isinstance(message, ToolMessage)] == ["[Output", "bbbbbbb"]
    assert trim.account(messages) == "1 tool output"


def test_then_whole_turns_go_so_that_no_result_loses_its_call():
    messages = [*turn(1, "a", "w" * 5000), *turn(2, "b", "w" * 5000), UserMessage(text="Now")]

    assert fit(messages, 6000).apply(messages) == messages[4:]


def test_the_latest_results_are_cut_only_as_a_last_resort_and_say_so():
    messages = turn(1, "a" * 50_000)[:3]

    sent = fit(messages, 4000).apply(messages)

    assert 3500 < size_of(sent) <= 4000
    assert sent[-1].text.endswith(Trim().marker)
