from playwright.sync_api import expect

from tests.features.changes.folders import WIPE, fill, state_of, work_in_progress
from tests.fixtures.browser import button, live, say, serious_faults, settled
from tests.fixtures.pictures import png


def test_wiped_work_is_shown_and_undone_whole(page, model, workspace):
    before = work_in_progress(workspace)
    model.calls("bash", command=WIPE).then_says("All clean.")
    say(page, "Clean up")
    button(page, "Approve").click()
    settled(page)
    after = state_of(workspace)

    expect(page.locator(".turn-changes")).to_contain_text("1 file changed, 4 deleted +2 −5")
    page.get_by_text("Used 1 tool").click()
    page.locator(".call-changes > summary").click()
    expect(page.locator("[data-line=removed] mark")).to_have_text([", tax", " * tax"])
    button(page, "Undo").click()
    expect(page.get_by_text("Undo restored 5 files.")).to_be_visible()
    expect(page.get_by_text("was undone too. Redo brings it back")).to_be_visible()
    assert state_of(workspace) == before

    button(page, "Redo").click()
    expect(page.get_by_text("Redo restored 5 files.")).to_be_visible()
    assert state_of(workspace) == after
    page.reload()
    expect(live(page).locator(".turn-changes button")).to_have_text(["Undo"])


def test_review_on_a_phone_undoes_chosen_files_and_offers_the_old_content_of_a_conflict(visit, chat, workspace, run):
    fill(
        workspace,
        {"app.py": "def f():\n    return 'old'\n", "logo.png": png(side=64), "next.png": png((200, 90, 90), 64)},
    )
    turn = run("sed -i s/old/new/ app.py; mv next.png logo.png; mkdir z; cd z; touch $(seq 1000)")
    page = visit(chat.user, f"/turns/{turn.pk}/changes", viewport={"width": 390, "height": 800})

    expect(page.locator("[data-line=added] .k")).to_have_text("return")
    expect(page.get_by_alt_text("logo.png, before")).not_to_have_js_property("naturalWidth", 0)
    expect(page.get_by_text("Files 1 to 500 of 1003")).to_be_visible()
    assert page.evaluate("[...document.querySelectorAll('html, main')].every(at => at.scrollWidth <= 390)")
    fill(workspace, {"app.py": "mine"})
    page.get_by_label("Choose app.py").check()
    page.get_by_label("Choose logo.png").check()
    button(page, "Undo chosen").click()

    expect(page.get_by_text("Left alone. It has changed since.")).to_be_visible()
    assert ((workspace / "logo.png").read_bytes(), (workspace / "z/1").exists()) == (png(side=64), True)
    with page.expect_download() as download:
        page.get_by_role("link", name="Before").first.click()
    assert download.value.path().read_text() == "def f():\n    return 'old'\n"
    with page.expect_download() as download:
        page.get_by_role("link", name="Patch").click()
    assert download.value.path().read_bytes().count(b"diff --git") == 1003
    page.goto(f"/turns/{turn.pk}/changes?page=3")
    assert serious_faults(page) == []
