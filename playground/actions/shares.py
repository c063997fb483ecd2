"""Share links. The token is given out once, and only its hash is stored."""

import secrets
from datetime import timedelta

from django.utils import timezone

from playground.domain.errors import Conflict, Invalid
from playground.models.accounts import digest_of
from playground.models.sessions import Share, Turn
from playground.queries.shares import snapshot_of

LONGEST_LIFE_SECONDS = 100 * 365 * 24 * 3600


def prepare_share(turn: Turn, *, payloads: bool = False, context: bool = False) -> Share:
    """Take the snapshot. It is stored now, so that the link shows just what its owner previewed."""
    if turn.started_at is None:
        raise Conflict("This message has not been sent yet, so there is nothing to share.")
    snapshot = snapshot_of(turn, payloads=payloads, context=context)
    Share.objects.filter(digest="", created_at__lt=timezone.now() - timedelta(hours=1)).delete()
    options = {"include_payloads": payloads, "include_context": context}
    return Share.objects.create(user_id=turn.session.user_id, turn=turn, snapshot=snapshot, **options)


def publish_share(share: Share, *, expires_in: float | None = None, signed_in_only: bool = False) -> str:
    if expires_in is not None and not 0 < expires_in <= LONGEST_LIFE_SECONDS:
        raise Invalid("A link's life must be more than 0 seconds, and at most 100 years.")
    token = secrets.token_urlsafe(32)
    expires_at = None if expires_in is None else timezone.now() + timedelta(seconds=expires_in)
    preview = Share.objects.filter(pk=share.pk, digest="")
    if not preview.update(digest=digest_of(token), expires_at=expires_at, signed_in_only=signed_in_only):
        raise Conflict("A link has been made from this preview already.")
    return token


def revoke_share(share: Share) -> None:
    Share.objects.filter(pk=share.pk, revoked_at=None).update(revoked_at=timezone.now(), snapshot={})
