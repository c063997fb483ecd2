"""A comparison is shared as a turn is, from a snapshot that its owner has previewed."""

from django.utils import timezone

from playground.features.replays.models import Replay
from playground.features.replays.queries.comparisons import comparison_of
from playground.models.sessions import Share, Turn
from playground.queries.secrets import masker

PAGE = "features/replays/shared.html"


def prepare_comparison(original: Turn, replays: list[Replay], *, payloads: bool) -> Share:
    mask = masker()
    comparison = mask.record(
        comparison_of(original, replays, mask, payloads=payloads), fixed=("status", "state", "kind")
    )
    snapshot = {"page": PAGE, "taken_at": timezone.now().isoformat(), "comparison": comparison}
    return Share.objects.create(
        user_id=original.session.user_id, turn=original, snapshot=snapshot, include_payloads=payloads
    )
