"""Skills and their immutable versions."""

import hashlib

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from playground.actions.agents import edit_draft, lock_agent
from playground.bus.nudges import signal_user
from playground.domain.config_fields import ON
from playground.domain.errors import Conflict, Invalid
from playground.features.skills.engine.bundles import Bundle
from playground.features.skills.models import Skill, SkillFile, SkillVersion
from playground.models.agents import Agent
from playground.queries.drafts import Draft


@transaction.atomic
def store_skill(user: User, bundle: Bundle, *, replace: bool = True) -> SkillVersion:
    """A skill of the same name gets a new version. Without `replace`, its current version stays the current one."""
    skill = _locked(user, bundle.manifest.name)
    same = skill.versions.filter(digest=bundle.digest).order_by("number").last()
    version = same if same and (same == skill.head or not replace) else _add_version(skill, bundle)
    if replace or skill.head is None or skill.removed:
        skill.head, skill.removed = version, False
        skill.save(update_fields=["head", "removed"])
    signal_user(user.pk, "skills")
    return version


@transaction.atomic
def write_skill(user: User, bundle: Bundle) -> SkillVersion:
    """A skill written from nothing must not take the place of one that the user forgot."""
    skill = _locked(user, bundle.manifest.name)
    if skill.head and not skill.removed:
        raise Invalid(f"You already have a skill called {skill.name}. Choose another name, or edit that one.")
    return store_skill(user, bundle)


@transaction.atomic
def revise_skill(skill: Skill, bundle: Bundle, *, base: int) -> SkillVersion:
    """`base` is the number of the current version when the edit began. Under a new name, it is a new skill."""
    if bundle.manifest.name != skill.name:
        return write_skill(skill.user, bundle)
    current = _locked(skill.user, skill.name).current
    if base != current.number:
        raise Conflict(f"v{current.number} was saved while you were editing. Save again to put yours on top of it.")
    return store_skill(skill.user, bundle)


def remove_skill(skill: Skill) -> None:
    Skill.objects.filter(pk=skill.pk).update(removed=True)
    signal_user(skill.user_id, "skills")


@transaction.atomic
def draft_skill(agent: Agent, version: SkillVersion, *, by: User) -> None:
    """Put this version in the agent's draft, in place of any other of the same skill."""
    agent = lock_agent(agent)
    others = {f"skill:{key}" for key in version.skill.versions.values_list("pk", flat=True)} & Draft(agent).texts.keys()
    edit_draft(agent, dict.fromkeys(others, "") | {f"skill:{version.pk}": ON}, by=by, base=agent.revision.number)


def _locked(user: User, name: str) -> Skill:
    return Skill.objects.select_for_update(no_key=True).get_or_create(user=user, name=name)[0]


def _add_version(skill: Skill, bundle: Bundle) -> SkillVersion:
    version = skill.versions.create(
        number=(skill.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        description=bundle.manifest.description,
        text=bundle.text,
        warnings=list(bundle.warnings),
        digest=bundle.digest,
    )
    known = {(file.path, file.digest): file for file in skill.files.defer("data")}
    files, new = [], []
    for path, data in bundle.files.items():
        digest = hashlib.sha256(data).hexdigest()
        if file := known.get((path, digest)):
            files.append(file)
        else:
            new.append(SkillFile(skill=skill, path=path, size=len(data), digest=digest, data=data))
    version.files.set([*files, *SkillFile.objects.bulk_create(new, batch_size=50)])
    return version
