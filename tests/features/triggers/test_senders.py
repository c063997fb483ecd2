"""Each sender's scheme, signed here as its documentation or its own library does."""

import hmac
import json
import time

import pytest

from playground.features.triggers.actions.setup import fill_trigger, save_trigger, set_paused, set_secret
from playground.features.triggers.domain import webhooks
from playground.features.triggers.domain.senders import SENDERS
from playground.models.sessions import Turn
from tests.scripted import steps

THEIRS = "issued-by-the-sender-0123456789"


def hexed(secret, text):
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()


def slack(secret, at, event=None):
    body = json.dumps(event or {"type": "event_callback", "event_id": "Ev1", "event": {"type": "app_mention"}})
    return body, {"X-Slack-Request-Timestamp": str(at), "X-Slack-Signature": f"v0={hexed(secret, f'v0:{at}:{body}')}"}


def stripe(secret, at):
    body = json.dumps({"id": "evt_1", "type": "invoice.paid", "pending_webhooks": at % 7})
    return body, {"Stripe-Signature": f"t={at},v1={'0' * 64},v1={hexed(secret, f'{at}.{body}')},v0=00"}


def linear(secret, at):
    body = json.dumps({"type": "Issue", "action": "create", "data": {"id": "1"}, "webhookTimestamp": at * 1000})
    return body, {"Linear-Signature": hexed(secret, body)}


def sentry(secret, at):
    body = '{"action": "created"}'
    return body, {"Sentry-Hook-Resource": "issue", "Sentry-Hook-Signature": hexed(secret, body)}


def gitlab(secret, at):
    body = '{"object_kind": "merge_request", "object_attributes": {"action": "open"}}'
    return body, {"X-Gitlab-Token": secret, "Idempotency-Key": "one"}


def jira(secret, at):
    body = '{"webhookEvent": "jira:issue_created"}'
    return body, {"X-Hub-Signature": f"sha256={hexed(secret, body)}"}


def bitbucket(secret, at):
    return "{}", {"X-Event-Key": "repo:push", "X-Hub-Signature": f"sha256={hexed(secret, '{}')}"}


@pytest.fixture
def _agreeable(model):
    model.always(steps.says("Seen."))


@pytest.mark.usefixtures("_agreeable")
def test_each_senders_event_starts_one_session_and_its_retry_is_acknowledged(add, sender_for):
    names = {slack: "app_mention", stripe: "invoice.paid", linear: "Issue.create", sentry: "issue.created"}
    names |= {gitlab: "merge_request.open", jira: "jira:issue_created", bitbucket: "repo:push"}
    for sign, name in names.items():
        trigger, now = add("subscription", name=name, sender=sign.__name__, events=[name]), int(time.time())
        if trigger.sent_by.issues_secret:
            set_secret(trigger, f" {THEIRS}\n")
            trigger.refresh_from_db()
        sender = sender_for(trigger)

        wrong, first = sender.post(*sign("another", now)), sender.post(*sign(sender.secret, now))
        retry = sender.post(*sign(sender.secret, now + 60))

        assert [reply.status_code for reply in (wrong, first, retry)] == [401, 200, 200], name
        assert (first.json()["status"], retry.json()) == ("started", first.json() | {"status": "duplicate"})
        assert sender.github("push", {"by": "another scheme"}).status_code == 401
    assert Turn.objects.count() == len(names)


@pytest.mark.parametrize("sign", [slack, stripe, linear])
@pytest.mark.parametrize("age", [-400, 400])
def test_a_signed_time_must_be_recent(sign, age):
    body, headers = sign(THEIRS, int(time.time()) - age)

    with pytest.raises(webhooks.BadSignature, match="5 minutes"):
        webhooks.verified_event(THEIRS, headers, body.encode(), SENDERS[""].headers)


SLACK_EXAMPLE = (
    "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar"
    "&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com"
    "%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN"
    "&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c"
)
ZELDA = "It's a Secret to Everybody"


@pytest.mark.parametrize(
    ("sender", "secret", "body", "signature"),
    [
        ("github", ZELDA, "Hello, World!", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"),
        ("jira", ZELDA, "Hello World!", "sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9"),
        (
            "slack",
            "8f742231b10e8888abcd99yyyzzz85a5",
            SLACK_EXAMPLE,
            "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503",
        ),
    ],
    ids=["github", "atlassian", "slack"],
)
def test_the_published_examples_verify(sender, secret, body, signature, monkeypatch):
    monkeypatch.setattr(webhooks, "TOLERANCE_SECONDS", 10**10)
    accepted = SENDERS[sender].headers
    headers = {accepted[0]: signature, "X-Slack-Request-Timestamp": "1531420618"}

    assert webhooks.verified_event(secret, headers, body.encode(), accepted).payload == body
    with pytest.raises(webhooks.BadSignature):
        webhooks.verified_event(secret, headers, f"{body} ".encode(), accepted)


@pytest.mark.parametrize("header", webhooks.SCHEMES)
@pytest.mark.parametrize("signature", ["é", ",=,t=,v1", "t=1e9,v1=", "v1,"])
def test_a_malformed_signature_is_refused(header, signature):
    with pytest.raises(webhooks.BadSignature):
        webhooks.verified_event("!" * 16, {header: signature}, b"\xff", SENDERS[""].headers)


def test_slack_is_set_up_from_the_page_and_its_challenge_is_answered(chat, add, sender_for):
    trigger = set_paused(add("subscription", sender="slack"), paused=True)
    page, sender = trigger.get_absolute_url(), sender_for(trigger)
    challenge = slack(THEIRS, int(time.time()), {"type": "url_verification", "challenge": "abc"})
    assert sender.post("{}", {}).status_code == sender.post(*challenge).status_code == 401
    shown = chat.client.get(page).text
    assert all(words in shown for words in ("Event Subscriptions", "until you enter it", "does not match"))

    chat.post(f"{page}/their-secret", expect=[422], secret="short")
    chat.post(f"{page}/their-secret", secret=THEIRS)

    for reply in (sender.post(*challenge), sender.post(*challenge)):
        assert (reply.status_code, reply.json()) == (200, {"challenge": "abc"})
    assert "does not match" not in chat.client.get(page).text
    assert chat.client.get(f"{page}/secret").status_code == 404
    assert not Turn.objects.exists()


@pytest.mark.usefixtures("_agreeable")
def test_an_ignored_event_can_be_redelivered_once_the_filter_is_mended(chat, add, sender_for):
    trigger = add("subscription", events=["issue"])
    sender = sender_for(trigger)
    assert sender.github("issues", {"action": "opened"}).json()["status"] == "ignored"
    assert "takes only issue, and this event is issues.opened" in chat.client.get(trigger.get_absolute_url()).text

    save_trigger(fill_trigger(trigger, name=trigger.name, message=trigger.message, events=["issues", "push"]))

    statuses = [sender.github("issues", {"action": "opened"}).json()["status"] for _ in range(2)]
    assert statuses == ["started", "duplicate"]
    assert sender.standard({"object_kind": "push"}).json()["status"] == "started"
