import json
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from playground.actions.secrets import store_secret
from playground.models.sessions import Share
from tests.fixtures.api import Api
from tests.fixtures.chat import eventually

STORED, HEADER, PROVIDER = "plain-stored-Zq9x-value-with-no-shape", "header-Zq9x-value", "provider-Zq9x-value"
SHAPED = "ghp_" + "Zq9x" * 9


def share(api, turn, **options):
    return urlsplit(api.post(f"turns/{turn.pk}/shares", options, expect=201)["url"]).path


def read(path):
    return Client().get(path).content.decode()


@pytest.fixture
def turn(chat, model):
    chat.configure(permissions={"mode": "allow"}, instructions="the-instructions")
    model.says("earlier-reply")
    chat.send("earlier-message").completed()
    model.calls_many(("bash", {"command": "echo the-$((1+1))-output # the-input"}), reasoning="the-reasoning")
    model.says("the-reply\n```error\nthe-error\n```")
    sent = chat.send("the-message")
    sent.completed()
    return sent


def test_each_part_is_shown_only_when_it_was_chosen(api, turn):
    always = {"the-message", "the-reply", "the-error", "Ran a command", "mode is “allow”"}
    payloads, context = {"the-input", "the-2-output"}, {"earlier-message", "the-instructions", "the-reasoning"}

    def shown(**options):
        page = read(share(api, turn, **options))
        return {text for text in always | payloads | context if text in page}

    assert shown() == always
    assert shown(include_payloads=True) == always | payloads
    assert shown(include_context=True) == always | context
    assert shown(include_payloads=True, include_context=True) == always | payloads | context


def test_why_a_call_ran_names_its_command_or_file_only_with_inputs_and_outputs(api, chat, model, workspace):
    workspace.mkdir(parents=True, exist_ok=True)
    (workspace / "merger.sh").write_text("true\n")
    (workspace / "merger.pem").write_text("nothing\n")
    model.calls("bash", command="bash merger.sh").calls("bash", command="bash merger.sh")
    model.calls("read", path="merger.pem").says("Done.")
    turn = chat.send()
    chat.approve(turn.waiting_call(), for_session="on")
    chat.deny(eventually(lambda: [call for call in turn.calls if call.tool_name == "read"])[0])
    turn.completed()

    bare, full = read(share(api, turn, include_context=True)), read(share(api, turn, include_payloads=True))

    assert "merger" not in bare + str(Share.objects.get(include_payloads=False).snapshot)
    assert "Calls of its kind were allowed for this session" in bare
    assert "You allowed bash merger.sh for this session" in full
    assert "merger.pem usually holds secrets" in full


def test_planted_secrets_are_in_no_share_and_no_export(api, chat, model, monkeypatch):
    store_secret(STORED)
    store_secret(json.dumps({"command": ["echo"], "headers": {"Authorization": f"Bearer {HEADER}"}}))
    monkeypatch.setenv("OPENAI_API_KEY", PROVIDER)
    planted = f"{STORED} {HEADER} {PROVIDER} {SHAPED}"
    # The padding makes the row's detail end in the middle of a secret.
    model.calls_many(("bash", {"command": f"echo {'-' * 22} {planted} | tee said"}), reasoning=planted)
    model.says(f"{planted}\n```error\n{planted}\n{planted}\n```")
    turn = chat.configure(instructions=planted).send(planted)
    chat.approve(turn.waiting_call(), always="on", **{"argument.command": f"echo {'=' * 22} {planted}"})
    turn.completed()

    texts = [read(share(api, turn, include_payloads=True, include_context=True)), str(Share.objects.get().snapshot)]
    for path in (f"/turns/{turn.pk}/export.json", f"/turns/{turn.pk}/export.md", "/audit.csv"):
        texts.append(chat.client.get(path).content.decode())

    assert [number for number, text in enumerate(texts) if "Zq9x" in text or "masked" not in text] == []


def test_a_link_is_a_snapshot_and_only_its_hash_is_stored(api, chat, model):
    model.calls("bash", command="touch ran").then_says("said-later")
    turn = chat.send()
    call = turn.waiting_call()
    path = share(api, turn)

    chat.approve(call)
    turn.completed()

    assert "Awaiting approval" in read(path)
    assert "said-later" not in read(path)
    assert path.rpartition("/")[2] not in str(Share.objects.values().get())


def test_expired_revoked_and_unknown_links_look_alike(api, turn):
    expired = share(api, turn, expires_in=60)
    opened = Client().get(expired)
    Share.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    made = api.post(f"turns/{turn.pk}/shares", expect=201)
    api.delete(f"shares/{made['id']}")

    gone = [Client().get(path) for path in (expired, urlsplit(made["url"]).path, "/s/" + "x" * 43)]

    assert {(page.status_code, page.content, str(page.headers)) for page in gone} == {
        (404, gone[0].content, str(gone[0].headers))
    }
    for page in (opened, gone[0]):
        assert (page["Referrer-Policy"], page["Cache-Control"]) == ("no-referrer", "no-store")
        assert "noindex" in page["X-Robots-Tag"]
        assert b"<script" not in page.content
        assert not page.cookies


def test_a_link_for_signed_in_users_asks_others_to_sign_in(api, turn, outsider):
    path, colleague = share(api, turn, signed_in_only=True), Client()
    colleague.force_login(outsider)

    assert Client().get(path)["Location"].startswith("/login")
    assert "the-reply" in colleague.get(path).content.decode()


def test_only_its_user_can_share_inspect_or_export_a_turn(api, turn, chat, chat_for, teammate):
    made, other = api.post(f"turns/{turn.pk}/shares", expect=201), chat_for(teammate)

    Api(teammate).post(f"turns/{turn.pk}/shares", {}, expect=404)
    Api(teammate).delete(f"shares/{made['id']}", expect=404)
    for path in (f"/turns/{turn.pk}/share", f"/shares/{made['id']}/publish", f"/shares/{made['id']}/revoke"):
        other.post(path, expect=(404,))
    pages = [f"/turns/{turn.pk}/inspect", f"/turns/{turn.pk}/export.md", f"{chat.url}/export.json"]
    assert {other.client.get(path).status_code for path in [*pages, f"/steps/{turn.row.steps.first().pk}"]} == {404}


def test_the_admin_lists_and_revokes_links(api, turn, chat):
    path = share(api, turn)
    assert "the-message" in chat.client.get("/admin/playground/share/").content.decode()

    chat.post("/admin/playground/share/", expect=(302,), action="revoke", _selected_action=Share.objects.get().pk)

    assert Client().get(path).status_code == 404


def test_a_stored_key_that_is_a_plain_word_does_not_break_other_peoples_links(api, turn):
    for word in ("text", "succeeded", str(timezone.now().year)):
        store_secret(word)

    page = read(share(api, turn))

    assert "the-reply" in page
    assert "Ran a command" in page


@pytest.mark.parametrize("option", [["--api-key", STORED], [f"--token={STORED}"], ["-e", f"API_TOKEN={STORED}"]])
def test_a_key_in_an_apps_command_is_masked(api, chat, model, option):
    app = api.post("apps", {"slug": "tracker", "command": ["server", *option, "--no-auth", "some-folder"]}, expect=201)
    model.says(f"It printed {STORED} in some-folder")
    turn = chat.send()
    turn.completed()

    page = read(share(api, turn))

    assert STORED not in page + str(app)
    assert "some-folder" in page


def test_a_stored_key_that_is_a_plain_word_leaves_an_exports_own_names_alone(chat, model):
    model.calls("ls", **{STORED: "x"}).then_says("Some text.")
    chat.send().completed()
    [before] = chat.client.get(f"{chat.url}/export.json").json()["turns"]
    for word in ("text", "reply", "calls", "completed", "user", before["id"][:8], str(timezone.now().year), STORED):
        store_secret(word)

    export = chat.client.get(f"{chat.url}/export.json")

    def shape(turn):
        logged = [(list(event), event["kind"], event["at"]) for event in turn["events"]]
        return list(turn), turn["id"], turn["status"], logged, [(list(each), each["role"]) for each in turn["messages"]]

    [after] = export.json()["turns"]
    assert (shape(after), after["reply"]) == (shape(before), "Some [masked].")
    assert "Zq9x" not in export.text


def test_a_link_names_nobody(api, chat, model):
    model.calls_many(("bash", {"command": "touch ran"}), ("write", {"path": "a", "content": ""})).says("Done.")
    turn = chat.send()
    bash, write = turn.waiting_calls()
    chat.approve(bash, always="on")
    chat.deny(write)
    turn.completed()

    page = read(share(api, turn, include_payloads=True))

    assert all(f"The user {did}" in page for did in ("approved it", "denied it", "chose “Always allow"))
    assert chat.user.username not in page


def test_a_secret_that_was_streamed_in_two_pieces_is_not_in_an_exports_events(chat, model):
    store_secret(STORED)
    hold = model.says_and_holds(STORED[:10], STORED[10:])
    turn = chat.send()
    eventually(turn.row.parts.exists)
    hold.release()
    turn.completed()

    assert "Zq9x" not in chat.client.get(f"{chat.url}/export.json").text
