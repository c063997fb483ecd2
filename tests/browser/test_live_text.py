"""Stored text brings no nudge, so the writer's frames alone must keep a page whole and the sign-in checked."""

import re

from django.contrib.sessions.models import Session as SignIn
from playwright.sync_api import expect

from playground.worker import writer
from tests.fixtures.browser import say


def test_words_whose_frame_was_lost_show_although_the_model_stays_silent(page, model, monkeypatch):
    publish = writer.publish
    monkeypatch.setattr(writer, "publish", lambda topic, key, frame: frame[1] or publish(topic, key, frame))
    hold = model.says_and_holds("One two three four five six seven eight", then=" nine.", delay=0.1)

    say(page, "Go")

    expect(page.locator(".reply .prose")).to_have_text("One two three four five six seven eight")
    hold.release()


def test_signing_out_elsewhere_cuts_off_a_reply_in_mid_stream(page, chat, model):
    model.says("word " * 3000, delay=0.05)
    say(page, "Go")
    expect(page.locator(".reply .prose")).to_contain_text("word word word word")

    SignIn.objects.exclude(pk=chat.client.session.session_key).delete()

    expect(page).to_have_url(re.compile("/login"))
    assert chat.latest().row.status == "running"
    chat.stop()
