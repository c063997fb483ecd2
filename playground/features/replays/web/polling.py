"""Pages that follow several replays at once ask each second, and are drawn again only when something has changed."""

import hashlib
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Sum
from django.db.models.functions import Length
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from playground.features.replays.models import Replay
from playground.models.sessions import Part
from playground.web.requests import PageRequest, done


def version_of(replays: Iterable[Replay]) -> str:
    """Streaming text is stored without an event."""
    turns = [replay.turn for replay in replays]
    said = Part.objects.filter(turn__in=turns, streaming=True).aggregate(chars=Sum(Length("text")))
    return hashlib.sha256(repr([said, *((turn.pk, turn.session.seq) for turn in turns)]).encode()).hexdigest()[:16]


def live_page(
    request: PageRequest, replays: list[Replay], name: str, context: Callable[[], dict[str, Any]]
) -> HttpResponse:
    """The page called `name`, or for a poll its live part."""
    version, is_poll = version_of(replays), "Playground-Seen" in request.headers
    if request.headers.get("Playground-Seen") == version:
        return done()
    # Files are recorded just after a Stop, so a page goes on asking for a moment.
    lately = timezone.now() - timedelta(seconds=3)
    is_live = any(replay.turn.ended_at is None or replay.turn.ended_at > lately for replay in replays)
    ending = is_live and not any(replay.turn.is_active for replay in replays)
    template = f"features/replays/{'_' if is_poll else ''}{name}.html"
    return render(request, template, {**context(), "version": "" if ending else version, "is_live": is_live})
