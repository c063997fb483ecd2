"""Agents, their immutable revisions, and their drafts. Build mode runs a draft, so only a checked one is stored."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from playground.actions.grants import void_grants
from playground.bus.nudges import signal_user
from playground.domain.clashes import merged
from playground.domain.config import DEMO, NATIVE, AgentConfig, Sandbox, parse_config
from playground.domain.config_diff import changed_fields
from playground.domain.config_fields import edited, edits_between, kind_of
from playground.domain.errors import Conflict, Invalid, Refusal, TooMany
from playground.domain.feature import installed
from playground.domain.limits import NOTE_CHARS
from playground.domain.masking import MASK
from playground.domain.text import storable
from playground.domain.tools import BUILTIN
from playground.engine.agent_files import AgentFile
from playground.engine.demo.sample import create_sample_workspace
from playground.models.agents import Agent, Revision
from playground.queries.agents import agents_of, broken_rules, check_setup, free_name
from playground.queries.drafts import Draft, gone_from

STARTERS = ["List the files", "Read README.md", "Search for TODO", "Run wc -l README.md | tee count.txt"]
WORKSPACE_STEPS = 100
"""Work on a real project takes far more steps than any effort gives."""
IMPORTED = "Imported from a file"
MOST_EDITS = 100


@transaction.atomic
def create_agent(
    user: User, config: AgentConfig, *, message: str = "Created the agent", stored: AgentConfig | None = None
) -> Agent:
    """What it shares with `stored` was chosen long ago, and is not checked as a new choice."""
    check_setup(user, config, stored)
    agent = Agent.objects.create(user=user, name=config.name)
    _add_revision(agent, config, number=1, by=user, message=message)
    agent.own_folder.mkdir(parents=True, exist_ok=True)
    return agent


@transaction.atomic
def save_revision(
    agent: Agent, config: AgentConfig, *, by: User, message: str = "", base: int | None = None, restored: bool = False
) -> Agent:
    """Make a revision if anything differs. `base` is the number of the revision that the change was made to."""
    agent = lock_agent(agent)
    head = agent.revision
    if base is not None and base != head.number:
        raise Conflict(f"This change is based on v{base}, but v{head.number} has been saved since.")
    if config == head.config:
        return agent
    check_setup(by, config, config if restored else head.config)  # What was stored once is no new choice.
    _settle_draft(agent, config)
    _add_revision(agent, config, number=head.number + 1, by=by, message=message)
    if config.builtin_scope != head.config.builtin_scope:
        void_grants(agent.grants.filter(source=BUILTIN), "The agent's harness, workspace or sandbox changed.")
    return agent


def lock_agent(agent: Agent) -> Agent:
    """The agent as it is now, held until the transaction ends."""
    return Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)


def restore_revision(revision: Revision, *, by: User, base: int) -> Agent:
    """History only grows: the old setup, less what has gone since, becomes a new revision."""
    saved = revision.agent.config
    gone = gone_from(by, revision.config, saved)
    config, message = gone.taken_from(revision.config, saved), gone.noted_in(f"Restored {revision}")
    return save_revision(revision.agent, config, by=by, message=message, base=base, restored=True)


def create_blank_agent(user: User) -> Agent:
    """It starts on the model that the user chose last, as a second agent seldom wants the demo."""
    config = parse_config({"name": free_name(user, "New agent"), "model": settings.PLAYGROUND_MODEL})
    latest = agents_of(user).order_by("head__created_at").last()
    if latest and config.model == DEMO and latest.config.harness == NATIVE:
        with suppress(Invalid):  # its key may have gone
            return create_agent(user, config.changed(latest.config.model_dump(include={"model", "model_key"})))
    return create_agent(user, config)


def duplicate_agent(agent: Agent, *, by: User) -> Agent:
    """Copies the saved setup alone: no sessions, grants, triggers, or files in the agent's own folder."""
    gone = gone_from(by, agent.config)
    config = gone.taken_from(agent.config).changed({"name": free_name(by, f"{agent.name[:185]} copy")})
    return create_agent(by, config, message=gone.noted_in(f"Copied from {agent.name}, {agent.revision}"), stored=config)


def set_archived(agent: Agent, archived: bool) -> None:
    Agent.objects.filter(pk=agent.pk).update(archived=archived)
    signal_user(agent.user_id, "agent")


def set_build_kit(agent: Agent, lent: bool) -> None:
    Agent.objects.filter(pk=agent.pk).update(build_kit=lent)
    signal_user(agent.user_id, "agent")


def create_starter_agent(user: User) -> Agent:
    config = parse_config({"name": "Starter agent", "model": settings.PLAYGROUND_MODEL, "starters": STARTERS})
    agent = create_agent(user, config)
    create_sample_workspace(agent.own_folder)
    return agent


def agent_for_workspace(user: User, folder: Path) -> Agent:
    """The user's agent that works in this folder, made now if there is none."""
    workspace = str(folder.expanduser().resolve())
    if found := agents_of(user).filter(head__fields__workspace=workspace).first():
        return found
    name = Path(workspace).name.strip()[:200] or "Workspace agent"
    fields = {"name": name, "model": settings.PLAYGROUND_MODEL, "workspace": workspace, "max_steps": WORKSPACE_STEPS}
    return create_agent(user, parse_config(fields))


def _settle_draft(agent: Agent, coming: AgentConfig) -> None:
    """A draft outlives a revision that is saved past it, unless it has nothing of its own to keep."""
    draft = Draft(agent)
    if not draft.missed:
        agent.draft_base = agent.revision.number
    if draft.config in (agent.config, coming):
        agent.draft = None
    agent.save(update_fields=["draft", "draft_base"])


def _add_revision(agent: Agent, config: AgentConfig, *, number: int, by: User, message: str) -> None:
    fields = config.model_dump(mode="json")
    agent.head = agent.revisions.create(number=number, fields=fields, author=by, message=storable(message))
    agent.name = config.name
    agent.save(update_fields=["head", "name"])
    signal_user(agent.user_id, "agent")


@transaction.atomic
def import_agent(user: User, file: AgentFile, *, bare: bool = False) -> Agent:
    """All or nothing, through the checks of any new agent. `bare` leaves out what belongs to another server."""
    config = file.config
    if bare:
        model = config.model if config.harness == NATIVE else DEMO
        local = {"workspace": "", "sandbox": Sandbox().model_dump(), "harness": NATIVE, "model": model, "apps": []}
        config = config.changed(local)
    config, masked = config.changed({"name": free_name(user, config.name)}), file.masked_places
    for name, packed in file.parts.items():
        if name not in installed().agent_file_parts:
            raise Invalid(f"The file has {name}, and this playground runs without them.")
        ids, places = installed().agent_file_parts[name].store(user, packed)
        config, masked = config.changed({name: ids}), masked + places
    cautions = _cautions(file, masked) + [str(broken) for broken in islice(broken_rules(user, config), 20)]
    message = " ".join([f"{IMPORTED}.", *cautions]) if cautions else IMPORTED
    # A rule that matches nothing here is kept, and shows as broken, as it would in the agent that was exported.
    stored = config if bare else AgentConfig(name=config.name, permissions=config.permissions)
    return create_agent(user, config, message=message, stored=stored)


def _cautions(file: AgentFile, masked: list[str]) -> list[str]:
    """What its user should know before sending it a message."""
    permissions = file.config.permissions
    unasked = ["every tool"] if permissions.mode == "allow" else []
    unasked += [key for key, rule in permissions.rules.items() if rule == "allow"]
    lists = {
        "It lets these run without asking:": unasked,
        f"Fill in the secrets that became {MASK} in": masked,
    }
    return [f"{words} {', '.join(names)}." for words, names in lists.items() if names]


@transaction.atomic
def edit_draft(
    agent: Agent, edits: Mapping[str, str], *, by: User, base: int, was: Mapping[str, Sequence[str]] | None = None
) -> Agent:
    """`base` is the revision that the page showed: an edit made over an older one must not pass for a fresh one."""
    for name in edits:
        kind_of(name)
    agent = lock_agent(agent)
    draft = Draft(agent)
    edits = merged(edits, was=was or {}, now=draft.texts)
    wanted = draft.unfit | {storable(name): storable(text) for name, text in edits.items()}
    if len(edits) > MOST_EDITS or len(wanted) > 2 * MOST_EDITS:
        raise TooMany(f"That is more than {MOST_EDITS} changes at once. Mend or discard those that are marked.")
    began = draft.base if draft.missed else agent.revision
    seen = agent.revisions.filter(number=base, number__lt=began.number).first()
    if seen and edits.keys() & edits_between(seen.config, agent.config).keys():
        began = seen
    _store(agent, draft.config, wanted, by=by, base=began.number)
    # Much is redrawn on "agent", and none of it shows the instructions.
    only_text = edits.keys() == {"instructions"} and bool(draft.changed) == (agent.draft is not None)
    signal_user(agent.user_id, "draft" if only_text else "agent")
    return agent


@transaction.atomic
def merge_draft(agent: Agent, *, by: User, onto: int) -> Agent:
    """Make the draft's own edits again, on the latest revision. Where both changed a field, the draft's text stays."""
    agent = lock_agent(agent)
    if onto != agent.revision.number:
        raise Conflict(f"{agent.revision} has just been saved too. Look at what it changed, then merge.")
    _store(agent, agent.config, Draft(agent).own_edits, by=by, base=onto)
    signal_user(agent.user_id, "agent")
    return agent


@transaction.atomic
def save_draft(agent: Agent, *, by: User, message: str = "") -> Agent:
    agent = lock_agent(agent)
    draft = Draft(agent)
    if draft.missed:
        raise Conflict(f"Your draft is based on {draft.base}, but {agent.revision} has been saved since. Merge first.")
    if draft.faults:
        raise Invalid(f"Not saved. {next(iter(draft.faults.values()))}")
    if len(message) > NOTE_CHARS:
        raise Invalid(f"A revision's message can have at most {NOTE_CHARS:,} characters.")
    fields = ", ".join(name.replace("_", " ") for name in changed_fields(agent.config, draft.rest))
    save_revision(agent, draft.rest, by=by, message=draft.gone.noted_in(message.strip() or f"Changed the {fields}"))
    return discard_draft(agent)


@transaction.atomic
def discard_draft(agent: Agent) -> Agent:
    Agent.objects.filter(pk=agent.pk).update(draft=None, draft_faults={})
    signal_user(agent.user_id, "agent")
    return lock_agent(agent)


def _store(agent: Agent, config: AgentConfig, edits: dict[str, str], *, by: User, base: int) -> None:
    config, faults = _apply(config, edits, by=by, saved=agent.config)
    agent.draft = None if config == agent.config else config.model_dump(mode="json")
    agent.draft_faults = {name: {"text": edits[name], "fault": storable(fault)} for name, fault in faults.items()}
    agent.draft_base = base
    agent.save(update_fields=["draft", "draft_faults", "draft_base"])


def _apply(
    config: AgentConfig, edits: dict[str, str], *, by: User, saved: AgentConfig
) -> tuple[AgentConfig, dict[str, str]]:
    """The setup with every edit that is valid, and what is wrong with each of the others."""
    gone = gone_from(by, config, saved)  # It blocks no other edit.

    def with_edits(some: dict[str, str]) -> AgentConfig:
        changed = edited(config, some, saved=saved)
        if changed not in (config, saved):
            check_setup(by, gone.taken_from(changed, saved), saved)
        return changed

    try:
        return with_edits(edits), {}  # Some are valid only together, such as a harness and its model.
    except Refusal:
        faults = dict.fromkeys(edits, "")
    left = 0
    while left != (left := len(faults)):
        for name in list(faults):
            try:
                config = with_edits({name: edits[name]})
                del faults[name]
            except Refusal as refusal:
                faults[name] = str(refusal)[:NOTE_CHARS]
    return config, faults
