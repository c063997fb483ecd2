"""A turn beside its replays, and what the user does there."""

import hashlib
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Sum
from django.db.models.functions import Length
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from playground.actions.turns import stop_session
from playground.domain.config import NATIVE
from playground.domain.config_diff import config_diff
from playground.domain.errors import Conflict, Invalid, Refusal
from playground.features.replays.actions.cases import prepare_comparison
from playground.features.replays.actions.replays import check_replayable, mark_better, save_setup, start_replay
from playground.features.replays.domain import MOST_VARIANTS
from playground.features.replays.models import Case, Replay
from playground.features.replays.queries.comparisons import comparison_of
from playground.features.replays.queries.replays import DRAFT, name_of_setup, replay_of, replays_of, setup_from
from playground.models.agents import Agent
from playground.models.sessions import Part, Turn
from playground.queries.drafts import Draft
from playground.queries.sessions import turn_of
from playground.queries.shares import open_shares
from playground.web.requests import PageRequest, Routes, done, id_from, number_in
from playground.web.shares import LIVES

MOST_REVISIONS = 30
route = Routes()


@route("GET", "turns/<uuid:turn_id>/compare", "compare")
def page(request: PageRequest, turn_id: UUID) -> HttpResponse:
    original = turn_of(request.user, turn_id)
    if original.session.replay_of_id:
        replay = replays_of(request.user).get(turn=original)
        return redirect(f"{reverse('compare', args=[replay.original_id])}?with={replay.pk}")
    if original.started_at is None:
        raise Conflict("This message has not been sent yet, so there is nothing to replay.")
    every, shown = _replays(request, original)

    def context() -> dict[str, Any]:
        comparison = comparison_of(original, shown)
        for column, replay in zip(comparison["columns"], [None, *shown], strict=True):
            column |= {"replay": replay, "turn": replay.turn if replay else original}
        found = {"original": original, "comparison": comparison, "every": every, "shown": shown}
        return found if "Playground-Seen" in request.headers else found | _choices(original)

    return live_page(request, shown, "comparison", context)


@route("POST", "turns/<uuid:turn_id>/replays", "replay_start")
def start(request: PageRequest, turn_id: UUID) -> HttpResponse:
    original, form = turn_of(request.user, turn_id), request.POST
    chosen = form.get("revision", "")
    revision = DRAFT if chosen == DRAFT else _number(chosen) if chosen else None
    changes = {}
    if model := form.get("model", "").strip():
        changes["model"] = model
        if model.partition(":")[0] != setup_from(original, revision)[1].model.partition(":")[0]:
            changes["model_key"] = ""  # The chosen key is another provider's.
    instructions = form.get("instructions", original.config.instructions).replace("\r\n", "\n")
    if instructions != original.config.instructions.replace("\r\n", "\n"):
        changes["instructions"] = instructions
    start_replay(original, revision, changes)
    return HttpResponseClientRedirect(reverse("compare", args=[original.pk]))


@route("POST", "replays/<uuid:replay_id>/stop", "replay_stop")
def stop(request: PageRequest, replay_id: UUID) -> HttpResponse:
    stop_session(replay_of(request.user, replay_id).turn.session)
    return done()


@route("POST", "turns/<uuid:turn_id>/better", "replay_mark")
def mark(request: PageRequest, turn_id: UUID) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    mark_better(turn.session.replay_of or turn, turn if request.POST.get("better") == "yes" else None)
    return HttpResponse(status=204, headers={"HX-Trigger": "comparison-changed"})


@route("GET POST", "replays/<uuid:replay_id>/save", "replay_save")
def save(request: PageRequest, replay_id: UUID) -> HttpResponse:
    replay = replay_of(request.user, replay_id)
    agent = replay.turn.session.agent
    if request.method == "GET":
        context = {"replay": replay, "agent": agent, "diff": config_diff(agent.config, replay.turn.config)}
        return render(request, "features/replays/_save.html", context)
    save_setup(replay.turn, base=_number(request.POST.get("base", "")), message=request.POST.get("message", ""))
    messages.info(request, f"Saved as {Agent.objects.get(pk=agent.pk).revision}.")
    return HttpResponseClientRefresh()


@route("POST", "turns/<uuid:turn_id>/compare/share", "compare_share")
def share(request: PageRequest, turn_id: UUID) -> HttpResponse:
    original = turn_of(request.user, turn_id)
    made = prepare_comparison(original, _replays(request, original)[1], payloads="payloads" in request.POST)
    template = "_share_preview" if request.htmx.target == "share-preview" else "_share"
    context = {"original": original, "share": made, "lives": LIVES, "links": open_shares(original)}
    return render(request, f"features/replays/{template}.html", context)


def _replays(request: PageRequest, original: Turn) -> tuple[list[Replay], list[Replay]]:
    """All of them, and those to show: the chosen ones, or else the latest."""
    every = list(replays_of(request.user).filter(original=original))
    chosen = set(map(id_from, request.GET.getlist("with")))
    return every, [replay for replay in every if replay.pk in chosen or not chosen][-MOST_VARIANTS:]


def _choices(original: Turn) -> dict[str, Any]:
    agent, why_not = original.session.agent, ""
    try:
        check_replayable(original, original.config.model_copy(update={"harness": NATIVE}))
    except Refusal as refusal:
        why_not = str(refusal)
    models = (
        Agent.objects.filter(user=agent.user_id, holds_imports=False)
        .values_list("revisions__fields__model", flat=True)
        .distinct()
    )
    return {
        "agent": agent,
        "why_not": why_not,
        "own_setup": name_of_setup(original),
        "has_draft": bool(Draft(agent).changed),
        "revisions": agent.revisions.defer("fields").order_by("-number")[:MOST_REVISIONS],
        "models": sorted(filter(None, map(str, models))),
        "case": Case.objects.filter(turn=original).first(),
    }


def _number(text: str) -> int:
    if (number := number_in(text)) is None:
        raise Invalid("Choose one of the agent's revisions.")
    return number


def version_of(replays: Iterable[Replay]) -> str:
    """Streaming text is stored without an event."""
    turns = [replay.turn for replay in replays]
    said = Part.objects.filter(turn__in=turns, streaming=True).aggregate(chars=Sum(Length("text")))
    return hashlib.sha256(repr([said, *((turn.pk, turn.session.seq) for turn in turns)]).encode()).hexdigest()[:16]


def live_page(
    request: PageRequest, replays: list[Replay], name: str, context: Callable[[], dict[str, Any]]
) -> HttpResponse:
    """The page called `name`. It polls each second, and gets its live part again only when something has changed."""
    version, is_poll = version_of(replays), "Playground-Seen" in request.headers
    if request.headers.get("Playground-Seen") == version:
        return done()
    # Files are recorded just after a Stop, so a page goes on asking for a moment.
    lately = timezone.now() - timedelta(seconds=3)
    is_live = any(replay.turn.ended_at is None or replay.turn.ended_at > lately for replay in replays)
    ending = is_live and not any(replay.turn.is_active for replay in replays)
    template = f"features/replays/{'_' if is_poll else ''}{name}.html"
    return render(request, template, {**context(), "version": "" if ending else version, "is_live": is_live})
