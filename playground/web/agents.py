"""Building an agent: the Configuration panel's requests, its history, and making, copying and importing one."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify

from playground.actions import agents as actions
from playground.actions.sessions import create_session
from playground.domain.config_diff import changed_fields
from playground.domain.errors import Invalid, Refusal
from playground.domain.feature import installed
from playground.engine.agent_files import read_agent_file, write_agent_file
from playground.models.agents import Agent
from playground.queries.agents import agent_of, agents_of, check_setup, revision_of
from playground.queries.drafts import Draft, diff_between, gone_from
from playground.queries.secrets import masker
from playground.queries.sessions import session_of
from playground.web.panel import Panel
from playground.web.requests import (
    PageRequest,
    Routes,
    as_file,
    done,
    go_to,
    mode_of,
    number_in,
    page_asked,
    typed_over,
)

IN_MENU = 5
PER_PAGE = 30
route = Routes()


@route("GET", "agents/<uuid:agent_id>/configuration", "agent_panel")
def panel(request: PageRequest, agent_id: UUID) -> HttpResponse:
    return _panel(request, agent_id)


@route("POST", "agents/<uuid:agent_id>/draft", "agent_edit")
def edit(request: PageRequest, agent_id: UUID) -> HttpResponse:
    agent, base = agent_of(request.user, agent_id), base_of(request)
    edits = {name: str(text) for name, text in request.POST.items() if name != "base" and not name.startswith("was.")}
    if "build_kit" in edits:
        actions.set_build_kit(agent, bool(edits.pop("build_kit")))
    if edits:
        actions.edit_draft(agent, edits, by=request.user, base=base, was=typed_over(request))
    return _panel(request, agent_id)


@route("POST", "agents/<uuid:agent_id>/draft/save", "agent_save")
def save(request: PageRequest, agent_id: UUID) -> HttpResponse:
    actions.save_draft(agent_of(request.user, agent_id), by=request.user, message=request.POST.get("message", ""))
    return _panel(request, agent_id)


@route("POST", "agents/<uuid:agent_id>/draft/merge", "agent_merge")
def merge(request: PageRequest, agent_id: UUID) -> HttpResponse:
    actions.merge_draft(agent_of(request.user, agent_id), by=request.user, onto=base_of(request))
    return _panel(request, agent_id)


@route("POST", "agents/<uuid:agent_id>/draft/discard", "agent_discard")
def discard(request: PageRequest, agent_id: UUID) -> HttpResponse:
    actions.discard_draft(agent_of(request.user, agent_id))
    return _panel(request, agent_id)


@route("GET", "agents/<uuid:agent_id>/card", "agent_card")
def card(request: PageRequest, agent_id: UUID) -> HttpResponse:
    agent = agent_of(request.user, agent_id)
    return render(request, "agents/_card.html", {"agent": agent, "config": Draft(agent).config})


def base_of(request: PageRequest) -> int:
    """The number of the latest revision that the page knew of."""
    if (base := number_in(request.POST.get("base"))) is None:
        raise Invalid("The page did not say which revision it shows. Reload it and try again.")
    return base


def _panel(request: PageRequest, agent_id: UUID) -> HttpResponse:
    agent = agent_of(request.user, agent_id)
    panel = Panel(request.user, agent, frozenset(request.GET.getlist("open")))
    return render(request, "agents/_body.html", {"agent": agent, "panel": panel})


@route("POST", "agents/new", "agent_new")
def new(request: PageRequest) -> HttpResponse:
    return go_to(request, build_url(actions.create_blank_agent(request.user)))


@route("POST", "agents/<uuid:agent_id>/duplicate", "agent_duplicate")
def duplicate(request: PageRequest, agent_id: UUID) -> HttpResponse:
    original = agent_of(request.user, agent_id)
    gone, copy = gone_from(request.user, original.config), actions.duplicate_agent(original, by=request.user)
    # The revision's page names what the copy is without.
    return go_to(request, reverse("agent_revision", args=[copy.pk, 1]) if gone else build_url(copy))


@route("POST", "agents/<uuid:agent_id>/archive", "agent_archive", archived=True)
@route("POST", "agents/<uuid:agent_id>/unarchive", "agent_unarchive", archived=False)
def archive(request: PageRequest, agent_id: UUID, archived: bool) -> HttpResponse:
    actions.set_archived(agent_of(request.user, agent_id), archived)
    return go_to(request, reverse("agents_archived")) if archived else done()


@route("GET", "agents/archived", "agents_archived")
def archived_agents(request: PageRequest) -> HttpResponse:
    return render(request, "agents/archived.html", {"agents": agents_of(request.user, archived=True)})


def build_url(agent: Agent) -> str:
    """The fragment opens the panel on a narrow screen."""
    return reverse("agent_open", args=[agent.pk], query={"mode": "build"}, fragment="configure")


@route("GET", "agents/<uuid:agent_id>/revisions/<int:number>/export", "agent_export")
def export(request: PageRequest, agent_id: UUID, number: int) -> HttpResponse:
    config = revision_of(agent_of(request.user, agent_id), number).config
    mask = masker()
    parts = {name: part.pack(request.user, config, mask) for name, part in installed().agent_file_parts.items()}
    name = f"{slugify(config.name, allow_unicode=True)[:60] or 'agent'}-v{number}.agent.json"
    return as_file(name, "application/json", write_agent_file(config, parts, mask))


@route("GET POST", "agents/import", "agent_import")
def import_file(request: PageRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "agents/import.html")
    try:
        uploads = request.FILES.getlist("file")
        if not uploads:
            raise Invalid("Choose a file.")
        agent = actions.import_agent(request.user, read_agent_file(uploads[0].read()), bare="bare" in request.POST)
    except Refusal as refusal:
        return render(request, "agents/import.html", {"fault": str(refusal)}, status=refusal.status)
    has_cautions = agent.revision.message != actions.IMPORTED
    return redirect("agent_revision", agent.pk, 1) if has_cautions else redirect(build_url(agent))


@route("GET", "sessions/<uuid:session_id>/selector", "agent_selector")
def selector(request: PageRequest, session_id: UUID) -> HttpResponse:
    session = session_of(request.user, session_id)
    context = {"session": session, "agent": session.agent, "mode": mode_of(request)}
    return render(request, "agents/_identity.html", context)


@route("GET", "agents/<uuid:agent_id>/menu", "agent_menu")
def menu(request: PageRequest, agent_id: UUID) -> HttpResponse:
    agent = agent_of(request.user, agent_id)
    context = {
        "agent": agent,
        "mode": mode_of(request),
        "draft": Draft(agent),
        "revisions": agent.revisions.defer("fields").order_by("-number")[:IN_MENU],
        "others": agents_of(request.user).exclude(pk=agent.pk).values("pk", "name")[:PER_PAGE],
    }
    return render(request, "agents/_menu.html", context)


@route("GET", "agents/<uuid:agent_id>/revisions", "agent_history")
def history(request: PageRequest, agent_id: UUID) -> HttpResponse:
    agent = agent_of(request.user, agent_id)
    shown = page_asked(request, agent.revisions.select_related("author").order_by("-number"), PER_PAGE)
    before = {each.number + 1: each for each in agent.revisions.filter(number__in=[x.number - 1 for x in shown])}
    rows = [
        (each, changed_fields(before[each.number].config, each.config) if each.number in before else [])
        for each in shown
    ]
    return render(request, "agents/history.html", {"agent": agent, "rows": rows, "shown": shown})


@route("GET", "agents/<uuid:agent_id>/revisions/<int:number>", "agent_revision")
def revision_page(request: PageRequest, agent_id: UUID, number: int) -> HttpResponse:
    user, agent = request.user, agent_of(request.user, agent_id)
    revision = revision_of(agent, number)
    previous = agent.revisions.filter(number=number - 1).first()
    gone = gone_from(user, revision.config, agent.config)
    context = {
        "agent": agent,
        "revision": revision,
        "gone": gone,
        "previous": previous,
        "has_draft": Draft(agent).exists,
        "changes": diff_between(user, previous.config, revision.config) if previous else "",
        "restoring": diff_between(user, agent.config, gone.taken_from(revision.config, agent.config)),
        "whole": diff_between(user, None, revision.config),
    }
    return render(request, "agents/revision.html", context)


@route("POST", "agents/<uuid:agent_id>/revisions/<int:number>/restore", "agent_restore")
def restore(request: PageRequest, agent_id: UUID, number: int) -> HttpResponse:
    revision = revision_of(agent_of(request.user, agent_id), number)
    gone = gone_from(request.user, revision.config, revision.agent.config)
    agent = actions.restore_revision(revision, by=request.user, base=base_of(request))
    messages.success(request, gone.noted_in(f"{agent.revision} is now current, with the setup of {revision}") + ".")
    return go_to(request, reverse("agent_history", args=[agent_id]))


@route("POST", "agents/<uuid:agent_id>/revisions/<int:number>/try", "agent_try")
def try_out(request: PageRequest, agent_id: UUID, number: int) -> HttpResponse:
    """A session pinned to the revision. It opens in Chat mode, where no draft takes its place."""
    agent = agent_of(request.user, agent_id)
    revision = revision_of(agent, number)
    if gone := gone_from(request.user, revision.config, agent.config):
        raise Invalid(f"{revision} can't run as it was without {gone}. Restore it to use the rest.")
    check_setup(request.user, revision.config, revision.config)
    return go_to(request, f"{create_session(agent, revision=revision).get_absolute_url()}?mode=chat")
