"""What a user keeps of replays: turns as cases, to run them all, and a comparison to share."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from playground.actions.turns import stop_session
from playground.domain.errors import Invalid, NotFound, Refusal, TooMany
from playground.domain.text import storable
from playground.features.replays.actions.replays import check_replayable, lock_user, start_replay
from playground.features.replays.domain import MOST_CASES
from playground.features.replays.models import Case, Replay
from playground.features.replays.queries.comparisons import comparison_of
from playground.features.replays.queries.replays import DRAFT, cases_of, unfinished
from playground.models.agents import Agent
from playground.models.sessions import Share, Turn
from playground.queries.drafts import Draft
from playground.queries.secrets import masker

SHARED_PAGE = "features/replays/shared.html"


def keep_case(turn: Turn, name: str) -> Case:
    """For a turn that is a case already, this renames it."""
    if not 0 < len(name := " ".join(storable(name).split())) <= 100:
        raise Invalid("A case needs a name of 1 to 100 characters.")
    check_replayable(turn, turn.config)
    with transaction.atomic():
        lock_user(turn.session.user_id)
        if cases_of(turn.session.agent).exclude(turn=turn).count() >= MOST_CASES:
            raise TooMany(f"An agent can have {MOST_CASES} cases. Remove one first.")
        return Case.objects.update_or_create(turn=turn, defaults={"name": name})[0]


def run_cases(agent: Agent) -> list[str]:
    """On the draft, or else on the latest revision. Returns why any could not run; those hold up no other."""
    revision = DRAFT if Draft(agent).changed else agent.revision.number
    refused = []
    for case in cases_of(agent):
        try:
            with transaction.atomic():
                lock_user(agent.user_id)
                if not unfinished().filter(case=case).exists():  # A second click pays for nothing twice.
                    start_replay(case.turn, revision, case=case)
        except Refusal as refusal:
            refused.append(f"“{case}” did not run. {refusal}")
    return refused


def stop_cases(agent: Agent) -> None:
    """Those that wait go first, or each stop would start one of them."""
    for replay in unfinished().filter(case__in=cases_of(agent)).select_related("turn__session").reverse():
        with suppress(NotFound):
            stop_session(replay.turn.session)


def remove_case(case: Case) -> None:
    case.delete()


def prepare_comparison(original: Turn, replays: list[Replay], *, payloads: bool) -> Share:
    """A comparison is shared as a turn is, from a snapshot that its owner has previewed."""
    mask = masker()
    comparison = mask.record(
        comparison_of(original, replays, mask, payloads=payloads), fixed=("status", "state", "kind")
    )
    snapshot = {"page": SHARED_PAGE, "taken_at": timezone.now().isoformat(), "comparison": comparison}
    return Share.objects.create(
        user_id=original.session.user_id, turn=original, snapshot=snapshot, include_payloads=payloads
    )
