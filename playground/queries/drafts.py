"""An agent's unsaved changes, how its setups differ, and what an older one names that has gone since."""

import os
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User

from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.config_diff import changed_fields, config_diff
from playground.domain.config_fields import edits_between, texts_of
from playground.domain.feature import installed
from playground.models.agents import Agent, Revision
from playground.queries.model_keys import keys_usable_by
from resolver.commands import listed


def diff_between(user: User, old: AgentConfig | None, new: AgentConfig) -> str:
    """The diff, with names for the user's skills and keys."""
    setups = [old, new] if old else [new]
    labels = _choices("skills", user, [skill for setup in setups for skill in setup.skills])
    return config_diff(old, new, labels | _key_labels(user, {setup.model_key for setup in setups} - {""}))


def _choices(field: str, user: User, values: list[str]) -> dict[str, str]:
    find = installed().choices.get(field)
    return dict(find(user, values)) if find and values else {}


def _key_labels(user: User, ids: set[str]) -> dict[str, str]:
    names = _key_names(user) if ids else {}
    labels = {key: names.get(key, "(a key that was removed, or is no longer shared with you)") for key in ids}
    if len(set(labels.values())) < len(labels):  # or a change of key would read as none
        return {key: f"{label} ({key[:8]})" for key, label in labels.items()}
    return labels


def _key_names(user: User) -> dict[str, str]:
    return {str(key): name for key, name in keys_usable_by(user).values_list("pk", "name")}


@dataclass(frozen=True)
class Gone:
    """What a stored setup names, but is no longer there for its user."""

    apps: tuple[str, ...]
    folders: tuple[str, ...]
    key: str
    harness: str

    @property
    def names(self) -> list[str]:
        return [
            *([f"the harness “{self.harness}”"] if self.harness else []),
            *(["the model key"] if self.key else []),
            *(f"the folder {folder}" for folder in self.folders),
            *(f"the app “{slug}”" for slug in self.apps),
        ]

    def __bool__(self) -> bool:
        return bool(self.names)

    def __str__(self) -> str:
        return listed(self.names)

    def noted_in(self, message: str) -> str:
        return f"{message}, without {self}" if self else message

    def taken_from(self, config: AgentConfig, saved: AgentConfig | None = None) -> AgentConfig:
        """The rest of the setup. In place of a key or a harness, it has what is `saved`, or else the demo."""
        changes = {
            "apps": [slug for slug in config.apps if slug not in self.apps],
            "workspace": "" if config.workspace in self.folders else config.workspace,
            "sandbox": {"folders": [folder for folder in config.sandbox.folders if folder not in self.folders]},
        }
        if config.harness == self.harness or (self.key and config.model_key == self.key):
            # Never just a blank key: what was meant for a private server could then go to a public one.
            stand_in = saved or AgentConfig(name=config.name)
            if config.harness != stand_in.harness or _provider(config) != _provider(stand_in):
                changes |= {"harness": stand_in.harness, "model": stand_in.model}
            changes["model_key"] = stand_in.model_key
        return config.changed(changes)


def gone_from(user: User, config: AgentConfig, saved: AgentConfig | None = None) -> Gone:
    """What is `saved` too doesn't count: the agent has it either way, and a condition says so."""
    has = saved or AgentConfig(name=config.name)
    apps = [slug for slug in config.apps if slug not in has.apps]
    usable = _choices("apps", user, apps)
    folders = {config.workspace, *config.sandbox.folders} - {"", has.workspace, *has.sandbox.folders}
    key_is_new = config.model != DEMO and config.model_key not in ("", has.model_key)
    harness_is_new = config.harness not in (NATIVE, has.harness)
    return Gone(
        tuple(slug for slug in apps if slug not in usable),
        tuple(sorted(folder for folder in folders if not os.path.isdir(folder))),  # noqa: PTH112, as it never raises
        config.model_key if key_is_new and config.model_key not in _key_names(user) else "",
        config.harness if harness_is_new and not _choices("harness", user, [config.harness]) else "",
    )


def _provider(config: AgentConfig) -> str:
    return config.model.partition(":")[0]


@dataclass(frozen=True)
class Draft:
    agent: Agent

    @cached_property
    def config(self) -> AgentConfig:
        """What Build mode runs. It passed `check_setup` when it was stored."""
        return self.agent.config if self.agent.draft is None else AgentConfig.model_validate(self.agent.draft)

    @cached_property
    def gone(self) -> Gone:
        """What has gone since it was chosen. It blocks no other edit, and saving leaves it out."""
        return gone_from(self.agent.user, self.config, self.agent.config)

    @property
    def rest(self) -> AgentConfig:
        """The draft less what has gone."""
        return self.gone.taken_from(self.config, self.agent.config)

    @cached_property
    def unfit(self) -> dict[str, str]:
        """Edits that are kept for the user to mend, and are no part of `config`."""
        return {name: entry["text"] for name, entry in self.agent.draft_faults.items()}

    @cached_property
    def faults(self) -> dict[str, str]:
        return {name: entry["fault"] for name, entry in self.agent.draft_faults.items()}

    @cached_property
    def texts(self) -> dict[str, str]:
        return texts_of(self.config) | self.unfit

    @cached_property
    def changed(self) -> list[str]:
        return changed_fields(self.agent.config, self.config)

    @property
    def exists(self) -> bool:
        return bool(self.changed or self.unfit)

    @cached_property
    def base(self) -> Revision:
        head = self.agent.revision
        if not self.exists or self.agent.draft_base == head.number:
            return head
        return self.agent.revisions.filter(number=self.agent.draft_base).first() or head

    @cached_property
    def missed(self) -> list[str]:
        """The fields that a newer revision changed, and that saving this draft would overwrite."""
        theirs = edits_between(self.base.config, self.agent.config)
        return [name for name, text in theirs.items() if self.texts.get(name, "") != text]

    @property
    def origin(self) -> AgentConfig:
        """What the user's own changes are counted from."""
        return self.base.config if self.missed and self.agent.draft is not None else self.agent.config

    @property
    def own_edits(self) -> dict[str, str]:
        return ({} if self.agent.draft is None else edits_between(self.base.config, self.rest)) | self.unfit

    @property
    def clashes(self) -> list[str]:
        """The fields that both changed, each in its own way."""
        own = self.own_edits
        return [name for name in self.missed if name in own]
