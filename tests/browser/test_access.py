"""Every page of the navigation in both themes and at 390 px, and the main job by keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import DESKTOP, button, live, serious_faults, settled

PHONE = {"width": 390, "height": 800}


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_axe_finds_nothing_serious_and_nothing_overflows(visit, chat, model, workspace):
    (workspace / "a.txt").write_text("old\n")
    model.calls_many(("ls", {}), ("read", {"path": "none"}), ("bash", {"command": "touch ran"}), reasoning="Hmm.")
    model.says("See [this](/).\n\n```python\nx = f('a', 1)  # note\n```\n```error\nBad\nDetail\n```\n> Quote")
    first = chat.send("Start")
    chat.approve(first.waiting_call(), always="on")
    first.completed()
    model.calls_many(*[("write", {"path": name, "content": "new\n"}) for name in ("a.txt", "b.txt")])
    chat.send("More").waiting_calls()
    chat.send("Queued")
    page = visit(chat.user, "/")
    paths = page.locator("#nav .nav-link[href]").evaluate_all("links => links.map(link => link.pathname)")
    paths = [path for path in paths if path != "/admin/"] + [f"{chat.url}?mode=chat", f"{chat.url}?mode=build"]
    assert len(paths) > 10

    faults = {}
    for path in paths:
        live(page.goto(path) and page)
        for scheme, viewport in (("light", PHONE), ("dark", DESKTOP)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(viewport)
            faults[path, scheme] = serious_faults(page) + ["overflows"] * overflows(page)

    assert {path: found for path, found in faults.items() if found} == {}


def tab_to(page, target, key="Tab"):
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press(key)
    pytest.fail(f"The keyboard never reached {target}.")


def test_the_main_job_by_keyboard_alone_on_a_phone_sized_page(visit, chat, model, workspace):
    model.calls("bash", command="touch made").then_says("Done.")
    page = visit(chat.user, "/", viewport=PHONE)

    tab_to(page, button(page, "New session"))
    page.keyboard.press("Enter")
    page.wait_for_url("**/sessions/*")
    tab_to(live(page), page.get_by_role("textbox", name="Message", exact=True))
    page.keyboard.type("Make it\n")
    expect(button(page, "Approve")).to_be_enabled()
    page.keyboard.type("y\n \n")  # typing on, unaware of the dock
    assert not (workspace / "made").exists()
    model.says("Queued one.")
    tab_to(page, page.get_by_label("Always allow"), "Shift+Tab")
    page.keyboard.press("Space")
    tab_to(page, button(page, "Approve"))
    page.keyboard.press("Enter")

    settled(page, 2)
    expect(page.get_by_role("textbox", name="Message", exact=True)).to_be_focused()
    tab_to(page, page.locator(".group > summary"), "Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Ran a command", exact=True)).to_be_visible()
    assert (workspace / "made").exists()
    assert chat.user.grants.count() == 1
