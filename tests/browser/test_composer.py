import base64
import json

import pytest
from playwright.sync_api import expect

from playground.actions.sessions import create_session
from tests.fixtures.browser import button, live
from tests.fixtures.chat import eventually
from tests.fixtures.pictures import png
from tests.fixtures.themes import faults_in_either_theme

HAND_OVER = """([kind, text, files]) => {
  const data = new DataTransfer();
  if (text) data.setData("text/plain", text);
  for (const [name, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  const [id, Kind] = kind === "paste" ? ["message", ClipboardEvent] : ["transcript", DragEvent];
  return document.getElementById(id).dispatchEvent(new Kind(kind, options));
}"""


@pytest.fixture
def box(page, model):
    model.always("Noted.")
    return page.get_by_role("textbox", name="Message", exact=True)


def sent(chat):
    return list(chat.session.turns.order_by("created_at").values_list("message", flat=True))


def test_enter_sends_and_shift_enter_grows_the_box(page, box, chat):
    expect(box).to_be_focused()
    box.press("Enter")
    low = box.bounding_box()["height"]
    box.press_sequentially("one")
    box.press("Shift+Enter")
    box.press_sequentially("two")
    assert box.bounding_box()["height"] > low
    box.press("Enter")

    expect(box).to_have_value("")
    assert sent(chat) == ["one\ntwo"]
    assert box.bounding_box()["height"] == low
    box.fill("line\n" * 200)
    expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)


def test_on_a_touch_screen_enter_breaks_the_line_of_a_message_or_an_answer(visit, chat, model):
    model.calls("ask_user", steps=[{"question": "Why?"}]).then_says("Noted.")
    page = visit(chat.user, chat.url, viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True)

    page.locator("#message").press_sequentially("one\ntwo")
    button(page, "Send").tap()
    page.locator(".question textarea").press_sequentially("three\nfour")
    page.locator(".question .primary").tap()

    expect(page.locator("#turns")).to_contain_text("Noted.")
    assert sent(chat) == ["one\ntwo"]
    assert json.loads(model.tool_results()[0])["content"]["answers"][0]["answer"] == "three\nfour"


def test_confirming_a_word_never_sends(page, box, chat):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": "日本"})
    # Safari's order of events, and then that of Korean input, where an ordinary Enter follows at once.
    for code in (229, 13):
        box.evaluate(
            """(box, keyCode) => {
              const end = new CompositionEvent("compositionend");
              const enter = new KeyboardEvent("keydown", { key: "Enter", keyCode });
              for (const event of [end, enter]) box.dispatchEvent(event);
            }""",
            code,
        )
    box.press("!")
    box.press("Enter")

    expect(box).to_have_value("")
    assert sent(chat) == ["日本!"]


def test_each_session_keeps_its_own_draft(page, box, chat):
    box.fill("Half a thought")
    page.goto(create_session(chat.agent).get_absolute_url())
    expect(box).to_have_value("")
    page.goto(chat.url)
    expect(box).to_have_value("Half a thought")

    box.press("Enter")
    expect(box).to_have_value("")
    page.reload()
    expect(live(page).locator("#message")).to_have_value("")


@pytest.mark.parametrize(("path", "label"), [("/", "Sign out"), ("/admin/", "Log out")])
def test_signing_out_forgets_what_was_typed_and_a_lapsed_sign_in_does_not(visit, chat, path, label):
    def stored():
        return page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    page = visit(chat.user, f"{chat.url}?mode=build")
    page.route("**/draft?*", lambda route: route.abort())
    page.get_by_role("textbox", name="Instructions").fill("Private setup")
    page.locator("#message").fill("Private thought")
    page.evaluate("localStorage.setItem('neighbour', 'Not ours')")
    page.goto("/login")
    assert "Private thought" in stored()
    assert "Private setup" in page.evaluate("JSON.stringify(sessionStorage)")

    page.goto(path)
    button(page, label).click()

    expect(page.get_by_role("status")).to_have_text("You are signed out.")
    eventually(lambda: "Private" not in stored(), 10)
    assert "Not ours" in stored()


def test_a_send_whose_reply_is_lost_keeps_its_text_and_is_not_doubled(page, box, chat):
    page.route("**/messages", lambda route: (route.fetch(), route.abort()), times=1)
    box.fill("Only once")
    box.press("Enter")
    expect(page.locator("#composer-fault")).to_contain_text("The server can't be reached")
    page.reload()
    expect(box).to_have_value("Only once")

    live(page)
    box.press("Enter")
    expect(box).to_have_value("")
    box.fill("x" * 200_001)
    box.press("Enter")

    expect(page.locator("#composer-fault")).to_contain_text("at most 200,000 characters")
    assert len(box.input_value()) == 200_001
    assert sent(chat) == ["Only once"]


def test_typing_on_during_a_slow_send_loses_and_repeats_nothing(page, box, chat):
    held = []
    page.route("**/messages", lambda route: held.append(route), times=1)
    page.keyboard.type("first\n\nsecond\nthird")
    eventually(lambda: page.title() and held)[0].continue_()

    expect(box).to_have_value("third")
    assert sent(chat) == ["first", "second"]


def test_links_code_and_quotes_look_alike_before_and_after_sending(page, box, chat):
    box.fill("Read the guide first")
    box.evaluate("box => box.setSelectionRange(5, 15)")
    page.evaluate(HAND_OVER, ["paste", "https://example.com/a_(b)", []])
    expect(box).to_have_value("Read [the guide](https://example.com/a_%28b%29) first")
    box.press("End")
    for line in [", then `make`.", "> Quoted", ""]:
        page.keyboard.type(line)
        box.press("Shift+Enter")
    page.keyboard.type("Run: ```sh\nls\n\npwd\n```")
    assert sent(chat) == []

    def looks(*selectors):
        style = "node => ['color', 'backgroundColor', 'textDecorationLine', 'borderLeftWidth'].map(name => getComputedStyle(node)[name])"  # noqa: E501
        return [page.locator(selector).evaluate(style)[: 3 if at == 3 else 4] for at, selector in enumerate(selectors)]

    assert page.evaluate("mirror.scrollHeight === message.scrollHeight")
    assert not faults_in_either_theme(page)
    typed = looks(".mirror .address", ".mirror .span", ".mirror .quoted", ".mirror .fenced")
    box.press("Enter")

    assert looks(".bubble a", ".bubble p code", ".bubble blockquote", ".bubble .code") == typed
    assert sent(chat)[0].endswith("Run:\n```sh\nls\n\npwd\n```")


def test_dropped_and_pasted_files_reach_the_workspace_and_the_model(page, box, chat, model, workspace):
    page.evaluate(HAND_OVER, ["drop", "", [["plan.txt", list(b"Plan")], ["wrong.txt", 3]]])
    page.evaluate(HAND_OVER, ["paste", "", [["shot.png", list(png())]]])
    expect(page.locator("#files [data-ticket]")).to_have_count(3)
    page.reload()
    page.get_by_role("button", name="Remove wrong.txt").click()
    eventually(lambda: page.title() and not (workspace / "uploads/wrong.txt").exists())
    assert not faults_in_either_theme(page)
    box.press("Enter")

    expect(page.locator("#turns")).to_contain_text("Noted.")
    expect(page.locator("#files li")).to_have_count(0)
    expect(page.locator(".message .file")).to_have_count(2)
    expect(page.locator(".message .file img")).to_have_js_property("naturalWidth", 8)
    assert (workspace / "uploads/plan.txt").read_text() == "Plan"
    assert "uploads/plan.txt" in json.dumps(model.requests)
    assert base64.b64encode(png()).decode() in json.dumps(model.requests)


def test_the_composer_says_what_cannot_go(page, box, chat):
    page.evaluate(HAND_OVER, ["drop", "", [["shot.png", list(png())], ["film.mov", 25 * 2**20 + 1]]])
    expect(page.locator("#composer-fault")).to_contain_text("“film.mov” is over the limit of 25 MB")
    expect(page.locator("#files [data-ticket]")).to_have_count(1)

    chat.configure(model="openai-chat:deepseek-chat")

    expect(page.locator("#files")).to_contain_text("This model can't see images.")
