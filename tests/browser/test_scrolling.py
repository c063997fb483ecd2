"""Scrolling, by measured positions."""

from playwright.sync_api import expect

from tests.fixtures.browser import button, say, settled
from tests.fixtures.chat import eventually
from tests.scripted.steps import Hold


def paragraphs(name, count=40):
    return "".join(f"{name} {number}.\n\n" for number in range(count))


def gap(page):
    return page.locator("#transcript").evaluate("view => view.scrollHeight - view.clientHeight - view.scrollTop")


def top_of(page, locator):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return round(locator.bounding_box()["y"] - page.locator("#transcript").bounding_box()["y"])


def wheel(page, pixels):
    page.locator("#transcript").hover()
    page.evaluate("""() => { window.rested = false;
        const view = document.getElementById("transcript");
        view.addEventListener("scrollend", () => window.rested = true, {once: true}) }""")
    page.mouse.wheel(0, pixels)
    eventually(lambda: page.evaluate("window.rested"))


def test_a_new_turn_pins_to_the_top(page, model):
    model.says(paragraphs("Old")).then_says("Short.")
    say(page, "First")
    settled(page)
    wheel(page, -400)

    say(page, "Second")

    settled(page, 2)
    assert abs(top_of(page, page.locator(".turn").last)) <= 1


def test_the_view_follows_only_at_the_bottom_and_only_a_scroll_down_rearms_it(page, model):
    holds = [Hold() for _ in range(3)]
    model.says([paragraphs("A"), holds[0], paragraphs("B"), holds[1], paragraphs("C"), holds[2], paragraphs("D")])
    say(page, "Go")
    expect(page.get_by_text("A 39.")).to_be_in_viewport()

    wheel(page, -300)
    before = top_of(page, page.get_by_text("A 25."))
    holds[0].release()
    expect(page.get_by_text("B 39.")).to_be_attached()
    assert top_of(page, page.get_by_text("A 25.")) == before
    expect(button(page, "Jump to latest")).to_be_visible()

    wheel(page, 10_000)
    holds[1].release()
    expect(page.get_by_text("C 39.")).to_be_in_viewport()

    wheel(page, -300)
    button(page, "Jump to latest").click()
    holds[2].release()
    expect(page.get_by_text("D 39.")).to_be_in_viewport()
    eventually(lambda: gap(page) <= 1)


def test_rows_folding_as_the_turn_ends_do_not_move_what_the_reader_looks_at(page, model):
    model.calls_many(*[("ls", {})] * 8)
    hold = model.says_and_holds(paragraphs("A", 80))
    say(page, "Go")
    expect(page.get_by_text("A 79.")).to_be_in_viewport()
    wheel(page, -500)
    before = top_of(page, page.get_by_text("A 55."))

    hold.release()

    settled(page)
    expect(page.locator(".group")).not_to_have_attribute("open", "")
    assert abs(top_of(page, page.get_by_text("A 55.")) - before) <= 1


def test_folding_a_row_by_hand_does_not_rearm_following(page, model):
    model.calls_many(*[("ls", {})] * 30)
    hold = model.says_and_holds("Start.\n\n", then=paragraphs("A"))
    say(page, "Go")
    expect(page.get_by_text("Start.")).to_be_in_viewport()
    wheel(page, -10_000)

    page.locator(".group > summary").click()
    eventually(lambda: gap(page) <= 1)  # at the bottom now, but not by the reader's scrolling
    hold.release()

    settled(page)
    assert top_of(page, page.locator(".turn")) == 0


def test_old_turns_load_on_scroll_without_moving_the_view(visit, chat, model):
    model.always("A reply.")
    for number in range(23):
        last = chat.send(f"Ask {number}!")
    last.completed()
    page = visit(chat.user, chat.url)
    expect(page.locator(".turn")).to_have_count(10)
    held = []
    page.route("**/older*", lambda route: held.append(route))

    wheel(page, -10_000)
    eventually(lambda: top_of(page, page.locator("#older")) == 0 and held)
    before = top_of(page, page.locator(".bubble", has_text="Ask 13!"))
    held.pop().continue_()

    expect(page.locator(".turn")).to_have_count(20)
    assert abs(top_of(page, page.locator(".bubble", has_text="Ask 13!")) - before) <= 1
    wheel(page, -10_000)
    eventually(lambda: top_of(page, page.locator("#older")) is not None and held)
    held.pop().continue_()
    expect(page.locator(".bubble")).to_have_text([f"Ask {number}!" for number in range(23)])
