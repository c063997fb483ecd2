"""Browsers send a host's cookies to every port, so any server that the user opens there gets the session's."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
from playwright.sync_api import expect

from playground.actions.accounts import create_link
from tests.fixtures.browser import button, live, say, settled


@pytest.fixture
def other_port():
    """The address of a server that shows the cookies that it was sent."""

    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n{self.headers['Cookie']}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as other:
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{other.server_port}"
        other.shutdown()


def sign_in_with_password(page):
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill("owner-password")
    button(page, "Sign in").click()


@pytest.mark.parametrize("by", ["link", "password"])
def test_the_cookies_that_another_port_gets_can_approve_nothing(by, chat, model, server, visit, other_port):
    model.calls("write", path="a", content="x").then_says("Done.")
    page = visit(None, f"/login/{create_link(chat.user, chat.url)}" if by == "link" else chat.url)
    if by == "password":
        sign_in_with_password(page)
    say(page, "Write")
    expect(button(page, "Approve")).to_be_visible()
    call = chat.latest().waiting_call()

    headers = {"Cookie": page.context.new_page().goto(other_port).text(), "HX-Request": "true"}
    markup = requests.get(server.url + chat.url, headers=headers).text
    headers["X-CSRFToken"] = re.search(r'X-CSRFToken": "(\w+)', markup)[1]
    answer = requests.post(f"{server.url}/calls/{call.pk}/decision", {"decision": "allow"}, headers=headers)

    assert (answer.status_code, chat.latest().calls[0].state) == (401, "waiting")
    button(page, "Approve").click()
    settled(page)


def test_plain_forms_and_the_admin_send_the_proof_and_a_browser_that_lost_it_signs_in_again(chat, visit, outsider):
    page = visit(None, f"/login/{create_link(chat.user, f'/admin/auth/user/{outsider.pk}/change/')}")
    page.get_by_label("Active").uncheck()
    button(page, "Save").click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()
    page.goto("/account/tokens")
    page.get_by_label("Name").fill("script")
    page.get_by_label("Name").press("Enter")
    expect(page.get_by_role("button", name="Revoke")).to_be_visible()

    live(page.goto(chat.url) and page).evaluate("localStorage.clear()")
    box = page.get_by_role("textbox", name="Message", exact=True)
    box.fill("Still here")
    box.press("Enter")
    sign_in_with_password(page)

    expect(box).to_have_value("Still here")
    box.press("Enter")
    expect(page.locator(".turn")).to_contain_text("Still here")
