"""Who may use and manage each stored model key."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.errors import Invalid, or_not_found
from playground.models.secrets import ModelKey


def keys_usable_by(user: User | int) -> QuerySet[ModelKey]:
    """Being staff is not enough: a key spends its owner's money."""
    shared = ModelKey.users.through.objects.filter(user=user).values("modelkey")
    return ModelKey.objects.filter(Q(owner=user) | Q(for_everyone=True) | Q(pk__in=shared)).select_related("secret")


def key_of(user: User, key_id: UUID) -> ModelKey:
    return or_not_found(keys_usable_by(user).filter(pk=key_id).first(), "There is no such model key.")


def may_manage(user: User, key: ModelKey) -> bool:
    return user.is_staff or key.owner_id == user.pk


def check_config(user: User, config: AgentConfig, previous: AgentConfig | None) -> None:
    """A key that has gone is refused only when the model is being chosen, so that other changes can still be saved."""
    unchanged = previous and (previous.model, previous.model_key) == (config.model, config.model_key)
    if unchanged or not config.model_key or config.model == DEMO or config.harness != NATIVE:
        return
    if config.model_key not in map(str, keys_usable_by(user).values_list("pk", flat=True)):
        raise Invalid("model_key: There is no such model key. Choose another, or leave it blank.")
