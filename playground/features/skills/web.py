"""The Skills pages, and the panel's section. With `?agent=ID`, what is saved also goes into that agent's draft."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django import template
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from playground.domain.errors import Conflict, Invalid, NotFound, Refusal, or_not_found
from playground.domain.text import counted, storable, with_line_feeds
from playground.domain.tools import PLAYGROUND
from playground.engine.files.text import text_of
from playground.features.skills import queries
from playground.features.skills.actions import draft_skill, remove_skill, revise_skill, store_skill, write_skill
from playground.features.skills.engine.bundles import SKILL_FILE, Bundle, bundle_of, bundles_in, checked_path
from playground.features.skills.engine.manifests import read_manifest
from playground.features.skills.engine.uploads import entries_in, zipped
from playground.features.skills.models import Skill, SkillVersion
from playground.features.skills.tools import SPEC
from playground.models.agents import Agent
from playground.queries.agents import agent_of
from playground.queries.drafts import Draft
from playground.web.agents import base_of, build_url
from playground.web.panel import Panel, RuleGroup, group_of
from playground.web.requests import PageRequest, Routes, as_file, go_to, id_from, number_in

VERSIONS_SHOWN = 20
BLANK = "---\nname: \ndescription: \n---\n\n"
EDITABLE_BYTES = 1_000_000
register = template.Library()
route = Routes()


@route("GET", "skills", "skills")
def index(request: PageRequest) -> HttpResponse:
    return show(request, "index", {"skills": queries.skills_of(request.user)})


@route("GET", "skills/<uuid:skill_id>", "skill")
def page(request: PageRequest, skill_id: UUID) -> HttpResponse:
    skill = queries.skill_of(request.user, skill_id)
    version = version_in(request, skill)
    context = {
        "skill": skill,
        "version": version,
        "manifest": read_manifest(version.text, skill.name),
        "files": queries.files_of(version),
        "versions": skill.versions.defer("text").order_by("-number")[:VERSIONS_SHOWN],
        "users": queries.agents_with(skill),
    }
    return show(request, "skill", context)


@route("GET", "skills/<uuid:skill_id>/download", "skill_download")
def download(request: PageRequest, skill_id: UUID) -> HttpResponse:
    skill = queries.skill_of(request.user, skill_id)
    version = version_in(request, skill)
    files = {SKILL_FILE: version.text.encode(), **queries.contents_of(version)}
    data = zipped({f"{skill.name}/{path}": data for path, data in files.items()})
    return as_file(f"{skill.name}.zip", "application/zip", data)


@route("POST", "skills/<uuid:skill_id>/remove", "skill_remove")
def remove(request: PageRequest, skill_id: UUID) -> HttpResponse:
    skill = queries.skill_of(request.user, skill_id)
    remove_skill(skill)
    messages.success(request, f"{skill.name} is no longer offered. Agents that have it keep their version.")
    return go_to(request, reverse("skills"))


def agent_in(request: PageRequest) -> Agent | None:
    return agent_of(request.user, id_from(request.GET["agent"])) if request.GET.get("agent") else None


def version_in(request: PageRequest, skill: Skill) -> SkillVersion:
    text = request.GET.get("version")
    found = skill.versions.filter(number=number_in(text) or 0).first() if text else skill.current
    return or_not_found(found, "This skill has no such version.")


def show(request: PageRequest, template: str, context: dict[str, Any], refusal: Refusal | None = None) -> HttpResponse:
    agent = agent_in(request)
    context |= {"agent": agent, "carried": f"agent={agent.pk}" if agent else "", "fault": str(refusal or "")}
    if not isinstance(refusal, Conflict):  # Once the user has been told of a newer version, a save goes on top of it.
        context["base"] = request.POST.get("base")
    return render(request, f"features/skills/{template}.html", context, status=refusal.status if refusal else 200)


def after_storing(request: PageRequest, versions: list[SkillVersion]) -> HttpResponse:
    """Back to the agent, unless there are warnings to be read first."""
    agent, names = agent_in(request), ", ".join(map(str, versions))
    if agent:
        for version in versions:
            draft_skill(agent, version, by=request.user)
        if not any(version.warnings for version in versions):
            return redirect(build_url(agent))
    messages.success(request, f"Saved {names}" + (f", now in the draft of {agent.name}." if agent else "."))
    url = versions[0].skill.get_absolute_url() if len(versions) == 1 else reverse("skills")
    return redirect(f"{url}?agent={agent.pk}" if agent else url)


@route("GET POST", "skills/new", "skill_new")
@route("GET POST", "skills/<uuid:skill_id>/edit", "skill_edit")
def edit(request: PageRequest, skill_id: UUID | None = None) -> HttpResponse:
    """The SKILL.md of a skill, or of a new one."""
    skill = queries.skill_of(request.user, skill_id) if skill_id else None
    version = version_in(request, skill) if skill else None
    if request.method == "GET":
        return show(request, "edit", {"skill": skill, "text": version.text if version else BLANK})
    text = _typed(request)
    try:
        bundle = bundle_of(text, queries.contents_of(version) if version else {}, folder=skill.name if skill else "")
        return _save(request, skill, bundle)
    except Refusal as refusal:
        return show(request, "edit", {"skill": skill, "text": text}, refusal)


@route("GET POST", "skills/<uuid:skill_id>/file", "skill_file")
def edit_file(request: PageRequest, skill_id: UUID) -> HttpResponse:
    """Adds, changes, renames or deletes one of the files beside SKILL.md."""
    skill = queries.skill_of(request.user, skill_id)
    version, old = version_in(request, skill), request.GET.get("path", "")
    files = queries.contents_of(version)
    if old and old not in files and request.method == "GET":
        raise NotFound("This skill has no such file.")
    data = files.pop(old, b"")
    text = text_of(data) if len(data) <= EDITABLE_BYTES else None
    context = {"skill": skill, "old": old, "path": old, "text": text, "size": len(data)}
    if request.method == "GET":
        return show(request, "file", context)
    path, typed = request.POST.get("name", "").strip(), _typed(request)
    try:
        if "delete" not in request.POST:
            if checked_path(path) in files:
                raise Invalid(f"This skill already has a file {path}.")
            files[path] = data if text in (None, typed) else typed.encode()
        return _save(request, skill, bundle_of(version.text, files, folder=skill.name))
    except Refusal as refusal:
        return show(request, "file", context | {"path": path, "text": None if text is None else typed}, refusal)


def _save(request: PageRequest, skill: Skill | None, bundle: Bundle) -> HttpResponse:
    agent_in(request)
    saved = revise_skill(skill, bundle, base=base_of(request)) if skill else write_skill(request.user, bundle)
    return after_storing(request, [saved])


def _typed(request: PageRequest) -> str:
    return storable(with_line_feeds(request.POST.get("text", "")))


@route("POST", "skills/upload", "skills_upload")
def upload(request: PageRequest) -> HttpResponse:
    agent_in(request)
    try:
        if not (files := request.FILES.getlist("file")):
            raise Invalid("Choose a folder, a zip or a SKILL.md.")
        bundles = bundles_in(entries_in(files[0].name or "", files[0].read(), request.POST.get("listing", "")))
    except Refusal as refusal:
        return show(request, "index", {"skills": queries.skills_of(request.user)}, refusal)
    with transaction.atomic():
        return after_storing(request, [store_skill(request.user, bundle) for bundle in bundles])


@register.filter
def skill_switches(panel: Panel) -> list[tuple[str, SkillVersion]]:
    """Each field's name and version. One that is switched off stays the saved one, so that on again changes nothing."""
    user, draft = panel.user, panel.draft
    drafted = [name.removeprefix("skill:") for name, text in draft.texts.items() if name.startswith("skill:") and text]
    held, saved = (queries.versions_with(user, ids) for ids in (drafted, draft.agent.config.skills))
    current = SkillVersion.objects.filter(pk__in=queries.skills_of(user).values("head")).select_related("skill")
    off = {version.skill_id: version for version in (*current.defer("text"), *saved)}
    shown = [*(version for key, version in off.items() if key not in {each.skill_id for each in held}), *held]
    return [(f"skill:{version.pk}", version) for version in sorted(shown, key=lambda version: version.skill.name)]


def rule_groups(user: User, draft: Draft, ruled: set[str], opened: Collection[str]) -> list[RuleGroup]:
    return [group_of("skills", "Skills", PLAYGROUND, [SPEC.name])] if draft.config.skills else []


def summary(agent: Agent) -> str:
    return counted(len(agent.config.skills), "skill") if agent.config.skills else "None"
