"""What is kept of past work: exports, shares, search and the audit."""

import csv
import io
import json
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import expect

from playground.models.events import Event
from playground.models.sessions import Share
from tests.features.skills.test_web import upload
from tests.fixtures.browser import button, say, serious_faults, settled


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return Path(download.value.path()).read_text("utf-8-sig")


def test_a_markdown_export_holds_what_the_turns_page_shows(page, chat, model):
    model.calls_many(("bash", {"command": "rm -r old"}), ("bash", {"command": "echo one | tee said"}))
    model.says("All done.\n```error\nThe tracker is down\n```")
    page.locator("input[type=file]").set_input_files(
        {"name": "plan.txt", "mimeType": "text/plain", "buffer": b"A plan"}
    )
    expect(page.locator(".file")).to_contain_text("6 bytes")
    say(page, "Tidy **/__init__.py")
    turn = chat.latest()
    removal, echo = turn.waiting_calls()
    chat.deny(removal, note="Keep it for the auditors, DB_PASS=made-up-17")
    chat.approve(echo, **{"argument.command": "echo two"})
    settled(page)

    page.goto(f"/turns/{turn.pk}/inspect")
    page.locator(".export summary").click()
    text = downloaded(page, page.locator(f"a[href='/turns/{turn.pk}/export.md']"))

    shown = ["Attached: plan.txt · 6 bytes", "```text\nTidy **/__init__.py\n```", "Denied", "edited by you", "echo one"]
    shown += ["Keep it for the auditors, DB_PASS=[masked]", "reported by the agent", "The tracker is down", " tokens"]
    assert [part for part in shown if part not in text] == []
    assert "made-up-17" not in text


def test_before_a_link_exists_its_owner_sees_the_visitors_very_page(visit, chat, chat_for, teammate, model):
    model.says("Set DB_PASS=made-up-17 and primary_key=True.")
    turn = chat.send()
    turn.completed()
    page = visit(chat.user, f"/turns/{turn.pk}/inspect")
    button(page, "Share").click()

    with page.expect_popup() as opened:
        page.get_by_role("link", name="View as a visitor").click()
    preview = opened.value

    expect(preview.locator("main")).to_contain_text("Set DB_PASS=[masked] and primary_key=True.")
    assert not Share.objects.get().opens
    assert chat_for(teammate).client.get(preview.url).status_code == 404
    button(page, "Create link").click()
    visitor = visit(None, page.get_by_role("textbox", name="The link").input_value())
    assert visitor.content() == preview.content()


def test_an_agents_export_masks_its_skills_files_and_an_import_says_where(visit, chat):
    files = {
        "run.sh": b"API_KEY_PROD=made-up-18\r\nsort_key=name\r\n",
        "login.ps1": "$password = 'made-up-19'\r\n".encode("utf-16"),
        "menu.txt": "Café crème".encode("cp1252"),
    }
    version = upload(chat, "The password is Xk29fjq7Lm.", files)
    chat.configure(skills=[str(version.pk)], instructions="Use DB_PASS=made-up-17")
    chat.configure(permissions={"rules": {"builtin:bash": "allow"}})
    page = visit(chat.user, f"/agents/{chat.agent.pk}/revisions/3")

    text = downloaded(page, page.get_by_role("link", name="Export"))

    exported = json.loads(text)["skills"]["notes"]
    assert "made-up" not in text
    assert "Xk29fjq7Lm" not in text
    assert exported["run.sh"] == "API_KEY_PROD=[masked]\r\nsort_key=name\r\n"
    assert exported["login.ps1"] == "$password = '[masked]'\n"
    assert exported["menu.txt"] == {"base64": "Q2Fm6SBjcuhtZQ=="}
    page.goto("/agents/import")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.json", "mimeType": "text/json", "buffer": text.encode()}
    )
    button(page, "Import").click()
    expect(page.locator(".revision-head")).to_contain_text("became [masked] in the instructions, notes/SKILL.md")
    expect(page.locator(".revision-head")).to_contain_text("It lets these run without asking: builtin:bash.")


def test_search_finds_errors_and_what_tools_returned_and_says_where_it_looks(visit, chat, chat_for, outsider, model):
    (chat.workspace / "birds.txt").write_text("A pelican, and an Émeu.")
    model.calls("read", path="birds.txt").then_says("```error\nNo tracker\nThe walrus service is down.\n```")
    turn = chat.send()
    turn.completed()
    page = visit(chat.user, "/sessions")
    box, hits = page.get_by_role("searchbox", name="Search sessions"), page.locator("#history .list-row")

    for query, said in [("pelican", "Result of “Read a file”"), ("tracker WALRUS", "Error"), ("émeu", "Émeu")]:
        box.fill(query)
        expect(hits.filter(has_text=said).locator("mark").last).to_have_text(query.split()[-1], ignore_case=True)
        assert str(turn.pk) in hits.filter(has_text=said).get_attribute("href")
        assert "Nothing matches" in chat_for(outsider).client.get("/sessions", {"q": query}).text

    box.fill("headline")
    expect(page.locator("#history")).to_contain_text("the first 100,000 characters of each result")


def test_the_audit_is_filtered_by_what_it_shows_and_by_the_readers_days(visit, chat, model):
    model.calls_many(
        ("ls", {}), ("bash", {"command": "echo pelican | tee said"}), ("bash", {"command": "touch ran"})
    ).says("Done.")
    turn = chat.send()
    echo, true = turn.waiting_calls()
    chat.deny(true, note="Use DB_PASS=made-up-17")
    chat.approve(echo, always="on")
    turn.completed()
    # The evening of the 4th in Los Angeles.
    Event.objects.update(created_at=datetime(2020, 3, 5, 3, 30, tzinfo=UTC))
    page = visit(chat.user, "/audit", timezone_id="America/Los_Angeles")
    lines = page.locator(".audit tbody tr")
    expect(lines.filter(has_text="Denied")).to_contain_text("Use DB_PASS=[masked]")

    def found(**fields):
        for label, text in fields.items():
            page.get_by_label(label, exact=True).fill(text)
        with page.expect_navigation():
            button(page, "Filter").click()
        return lines.count()

    tools = ("Running a command", "ran a command pelican", "builtin:ls", "always allow", "Deleting")
    assert [found(Tool=tool) for tool in tools] == [3, 1, 1, 1, 0]
    assert [found(Tool="", From=day, To=day) for day in ("2020-03-05", "2020-03-04")] == [0, 3]
    assert serious_faults(page) == []
    rows = csv.DictReader(io.StringIO(downloaded(page, page.get_by_role("link", name="Export CSV"))))
    assert [row["time"] for row in rows] == ["2020-03-04T19:30:00-08:00"] * 3
    assert chat.client.get("/audit?zone=../Mars").status_code == 422
    assert chat.client.get("/audit?zone=Asia/Tokyo&since=0001-01-01&until=9999-12-31").status_code == 200
