"""The outside harnesses: which setups each can honour, what the panel says of it, and what it knows of a session."""

import json
import shlex
from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum
from django.urls import reverse

from playground.domain.conditions import Finding
from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.errors import Forbidden, Invalid, Refusal, or_not_found
from playground.domain.states import CallState, EventKind
from playground.domain.steps import ModelError
from playground.engine.providers.catalog import split_model
from playground.features.harnesses.engine.hiding import why_exposed
from playground.features.harnesses.engine.presets import PRESETS, Profile, is_signed_in, missing_program, not_installed
from playground.features.harnesses.models import Harness, HarnessSession
from playground.models.agents import Agent
from playground.models.calls import ToolCall
from playground.models.sessions import Turn
from playground.queries.conditions import setups_in_use
from playground.queries.model_keys import endpoint_for
from playground.queries.sessions import started_turns
from playground.queries.workspaces import private_paths


def require_staff(user: User) -> None:
    if not user.is_staff:
        raise Forbidden("Only staff can manage harnesses: they run as the server's user.")


def added_harnesses(user: User) -> QuerySet[Harness]:
    require_staff(user)
    return Harness.objects.all()


def harness_of(user: User, harness_id: UUID) -> Harness:
    return or_not_found(added_harnesses(user).filter(pk=harness_id).first(), "There is no such harness.")


def agents_on(harness: Harness) -> QuerySet[Agent]:
    return Agent.objects.filter(archived=False, head__fields__harness=harness.slug)


def profile_named(slug: str, *, with_env: bool = True) -> Profile:
    if slug in PRESETS:
        return PRESETS[slug]
    harness = Harness.objects.filter(slug=slug).first()
    if harness is None:
        known = ", ".join([NATIVE, *PRESETS, *Harness.objects.order_by("slug").values_list("slug", flat=True)])
        raise Invalid(f"There is no harness called {slug!r}. Choose one of: {known}.")
    env = json.loads(harness.env.reveal()) if with_env and harness.env else {}
    return Profile(harness.slug, harness.name, tuple(harness.command), env)


def check_config(user: User, config: AgentConfig, previous: AgentConfig | None) -> None:
    if config.harness != NATIVE and (faults := cannot_honour(profile_named(config.harness, with_env=False), config)):
        raise Invalid(" ".join(faults))


def suits(profile: Profile, model: str) -> bool:
    try:
        return split_model(model)[0].name in profile.providers
    except Invalid:
        return False


def cannot_honour(profile: Profile, config: AgentConfig) -> list[str]:
    """Each reason why this harness can't run this setup."""
    faults = []
    if profile.providers and config.model != DEMO and not suits(profile, config.model):
        choice = f"{profile.providers[0] if len(profile.providers) == 1 else 'PROVIDER'}:NAME"
        faults.append(f"{profile.name} can't use {config.model}. Choose {choice}, or {DEMO} for its own model.")
    if config.max_cost and profile.slug in PRESETS:
        faults.append(f"{profile.name} reports no cost while it works, so a cost limit can't stop it. Limit its steps.")
    return faults


def known_among(user: User, slugs: Collection[str]) -> dict[str, str]:
    names = {slug: preset.name for slug, preset in PRESETS.items() if slug in slugs}
    return names | dict(Harness.objects.filter(slug__in=slugs).values_list("slug", "name"))


@dataclass
class Card:
    slug: str
    name: str
    about: str
    disabled: bool = False
    status: str = ""
    advice: str = ""
    fix: str = ""
    """The command that `advice` speaks of."""
    faults: list[str] = field(default_factory=list)
    """What it can't honour in the draft."""
    ungated: str = ""
    exposed: str = ""
    """Why the playground's own files can't be hidden from it."""
    added: Harness | None = None

    @property
    def command(self) -> str:
        return shlex.join(self.added.command) if self.added else ""


def harness_cards(user: User, draft: AgentConfig) -> list[Card]:
    ours = Card(NATIVE, "Playground", "Our own loop. Any model, a sandbox, and approvals that survive a restart.")
    if not user.is_staff:
        return [ours, *(Card(p.slug, p.name, p.about, disabled=True, status="Staff only") for p in PRESETS.values())]
    presets = [_outside_card(user, profile, draft) for profile in PRESETS.values()]
    return [ours, *presets, *(_added_card(user, harness, draft) for harness in Harness.objects.order_by("slug"))]


def _outside_card(user: User, profile: Profile, draft: AgentConfig) -> Card:
    card = Card(profile.slug, profile.name, profile.about, ungated=profile.ungated)
    card.faults, card.exposed = cannot_honour(profile, draft), why_exposed(private_paths())
    if program := missing_program(profile):
        card.status, card.fix = "Not installed", profile.install
        card.advice = "Install it on the server, with Node 22.19 or later:"
        if not profile.install:
            card.advice = f"{shlex.quote(program)} was not found on the server. Install it, or add the harness anew."
    elif (signed_in := _has_stored_key(user, profile, draft) or is_signed_in(profile)) is False:
        card.status, card.advice, card.fix = "Not signed in", "Sign in as the server's user:", profile.sign_in
    else:
        card.status = "Signed in" if signed_in else "Installed"
    return card


def _added_card(user: User, harness: Harness, draft: AgentConfig) -> Card:
    try:
        card = _outside_card(user, profile_named(harness.slug), draft)
    except Refusal as error:
        card = Card(harness.slug, harness.name, "", status="Can't start", advice=str(error))
    card.added = harness
    return card


def _has_stored_key(user: User, profile: Profile, draft: AgentConfig) -> bool:
    if not suits(profile, draft.model):
        return False
    try:
        endpoint = endpoint_for(user, draft)
    except ModelError:
        return False
    return bool(endpoint.api_key or endpoint.base_url)


def memory_for(turn: Turn) -> HarnessSession | None:
    """Its own copy will do only if that has the turns that we have: none rewound, and none run by another harness."""
    memory = HarnessSession.objects.filter(session_id=turn.session_id).select_related("turn__revision").first()
    if memory is None or (memory.turn.config.harness, memory.turn.workspace) != (turn.config.harness, turn.workspace):
        return None
    before = started_turns(turn.session).filter(dropped="", position__lt=turn.position).last()
    return memory if memory.turn in (turn, before) else None


def was_interrupted(turn: Turn) -> bool:
    """Whether a worker died with this turn's prompt in hand. Retry, unlike that, follows a recorded failure."""
    last = turn.events.filter(kind__in=[EventKind.STEP_STARTED, EventKind.TURN_FAILED]).order_by("seq").last()
    return last is not None and last.kind == EventKind.STEP_STARTED


def loose_ends(memory: HarnessSession, *, with_notes: bool) -> list[ToolCall]:
    """The calls of its last turn whose fate it never learned."""
    calls = memory.turn.calls.filter(state__in=[CallState.CANCELLED, CallState.UNKNOWN, CallState.DENIED])
    return [call for call in calls.order_by("seq") if call.state != CallState.DENIED or (with_notes and call.note)]


def used_by(turn: Turn) -> tuple[int, float]:
    """The calls and dollars of the turn's prompts so far."""
    return turn.calls.count(), turn.steps.aggregate(spent=Sum("cost"))["spent"] or 0


def findings() -> list[Finding]:
    """Agents whose outside harness is not installed. Nothing is started to find that out."""
    outside = [setup for setup in setups_in_use() if setup.config.harness != NATIVE]
    faults = {slug: _fault(slug) for slug in {setup.config.harness for setup in outside}}
    return [
        Finding(*fault, setup.agent_id, subject=setup.config.harness, link=reverse("harnesses"), link_text="Harnesses")
        for setup in outside
        if (fault := faults[setup.config.harness])
    ]


def _fault(slug: str) -> tuple[str, str] | None:
    try:
        return not_installed(profile_named(slug))
    except Refusal as error:
        return "The agent's harness can't be used", str(error)
