"""What the Configuration panel shows. Only open sections are drawn, so each part is worked out when it is asked for."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User

from playground.domain.config import DEMO, NATIVE, STEP_CEILINGS, AgentConfig
from playground.domain.config_fields import MODEL, RULE, SECTIONS, edits_between, kind_of
from playground.domain.feature import installed
from playground.domain.text import counted
from playground.domain.tools import BUILTIN, PLAYGROUND
from playground.engine.shell import sandbox_works
from playground.models.agents import Agent
from playground.queries.agents import app_sources, broken_rules, toolsets
from playground.queries.drafts import Draft, diff_between
from playground.queries.model_keys import keys_usable_by
from playground.queries.rows import app_names
from resolver import Description, describe_tool

MODES = {
    "allow_reads": ("Allow reads", "Without a rule or a grant, reads run at once and anything else waits for you."),
    "ask": ("Ask", "Without a rule or a grant, every call waits for you."),
    "allow": ("Allow", "Without a rule, calls run unasked, commands and changes included."),
    "deny": ("Deny", "Without a rule, every call is refused."),
}
TITLES = {
    "instructions": "Instructions",
    "model": "Model & harness",
    "tools": "Tools and apps",
    "permissions": "Permissions",
    "sandbox": "Sandbox",
    "starters": "Starter prompts",
}
Options = list[tuple[str, str]]


def summaries_of(config: AgentConfig) -> dict[str, str]:
    rules, folders = config.permissions.rules, config.sandbox.folders
    titles = {key: each.title for key, each in toolsets().items()}
    tools = [*(titles.get(key, key) for key in config.toolsets), *app_names(config.apps).values()]
    return {
        "instructions": " ".join(config.instructions[:400].split())[:80] or "None",
        "model": _model(config),
        "tools": _joined(", ".join(tools) or "No tools", config.workspace),
        "permissions": _joined(MODES[config.permissions.mode][0], counted(len(rules), "rule") if rules else ""),
        "sandbox": _joined(_sandbox(config), counted(len(folders), "extra folder") if folders else ""),
        "starters": counted(len(config.starters), "prompt") if config.starters else "None",
    }


def _model(config: AgentConfig) -> str:
    if config.harness == NATIVE:
        return "Demo, not a language model" if config.model == DEMO else config.model
    harness = installed().harness_names.get(config.harness, config.harness)
    return _joined(harness, "its own model" if config.model == DEMO else config.model)


def _sandbox(config: AgentConfig) -> str:
    """It promises no limit that does not hold."""
    if config.harness != NATIVE:
        return "Not used by this harness"
    if not sandbox_works():
        return "None on this server"
    return "Network on" if config.sandbox.network else "No network"


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


@dataclass(frozen=True)
class RuleRow:
    key: str
    sentence: str
    aside: str = ""
    fault: str = ""

    @property
    def field(self) -> str:
        return f"{RULE}:{self.key}"


@dataclass(frozen=True)
class RuleGroup:
    key: str
    title: str
    rows: list[RuleRow]
    note: str = ""


def rule_groups(user: User, draft: Draft, opened: Collection[str]) -> list[RuleGroup]:
    """Every rule is in some group, so none can be in force unseen."""
    config = draft.config
    ruled = {name.partition(":")[2] for name, text in draft.texts.items() if name.startswith(f"{RULE}:") and text}
    chosen = {*config.toolsets, *(["platform"] if draft.agent.build_kit else [])}
    groups = [group_of(key, each.title, each.source, each.tools) for key, each in toolsets().items() if key in chosen]
    groups += [group for find in installed().rule_groups for group in find(user, draft, ruled, opened)]
    broken = [RuleRow(each.key, "Broken rule", fault=str(each)) for each in broken_rules(user, config, sorted(ruled))]
    if broken:
        groups.insert(0, RuleGroup("rules-broken", "Broken rules", broken, "Choose Default to remove one."))
    if others := sorted(ruled - {row.key for group in groups for row in group.rows}):
        groups.append(RuleGroup("rules-other", "Other rules", _rows_by_key(user, others)))
    return groups


def tool_count(user: User, config: AgentConfig) -> int:
    """An app's tools count once it has been connected."""
    own = [each for key, each in toolsets().items() if key in config.toolsets]
    apps = [source for slug, source in app_sources(user).items() if slug in config.apps] if config.apps else []
    return sum(len(each.tools) for each in own) + sum(len(source.tools) for source in apps)


def group_of(key: str, title: str, source: str, names: Iterable[str]) -> RuleGroup:
    rows = [RuleRow(f"{source}:{name}", sentence_of(describe_tool(source, name))) for name in names]
    return RuleGroup(f"rules-{key}", title, rows)


def _rows_by_key(user: User, keys: list[str]) -> list[RuleRow]:
    parts = [key.partition(":")[::2] for key in keys]
    names = app_names({source for source, _ in parts} - {BUILTIN, PLAYGROUND})
    whole = {BUILTIN: "Every built-in tool", PLAYGROUND: "Every playground tool"}

    def sentence(source: str, tool: str) -> str:
        if tool == "*":
            return whole.get(source) or f"Every tool of {names[source]}"
        return sentence_of(describe_tool(source, tool, app_name=names.get(source)))

    absent = names.keys() - app_sources(user).keys()
    asides = {slug: f"You have no app called “{slug}”, so this matches nothing until you do." for slug in absent}
    return [RuleRow(key, sentence(*part), asides.get(part[0], "")) for key, part in zip(keys, parts, strict=True)]


def sentence_of(words: Description) -> str:
    return words.action[:1].upper() + words.action[1:]


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    summary: str
    """Of what is saved, not of the draft."""
    edited: bool
    faulty: bool
    template: str


@dataclass(frozen=True)
class Panel:
    user: User
    agent: Agent
    opened: frozenset[str] = frozenset({"instructions"})

    @cached_property
    def draft(self) -> Draft:
        return Draft(self.agent)

    @property
    def sections(self) -> list[Section]:
        draft, summaries = self.draft, summaries_of(self.agent.config)
        own = edits_between(draft.origin, draft.config)
        edited, faulty = ({SECTIONS[kind_of(name)] for name in names} for names in (own, draft.faults))
        if any(broken_rules(self.user, draft.config)):
            faulty.add("permissions")
        parts = []
        for key, title in TITLES.items():
            parts.append((key, title, summaries[key], f"agents/sections/_{key}.html"))
            added = (each for each in installed().panel_sections if each.after == key)
            parts += [(each.key, each.title, each.summary(self.agent), each.template) for each in added]
        return [Section(key, title, summary, key in edited, key in faulty, file) for key, title, summary, file in parts]

    @property
    def diff(self) -> str:
        return diff_between(self.user, self.draft.origin, self.draft.config)

    @property
    def missed_diff(self) -> str:
        return diff_between(self.user, self.draft.base.config, self.agent.config)

    @property
    def model_name(self) -> str:
        return self.draft.texts[MODEL].partition("\n")[0]

    @cached_property
    def model_groups(self) -> list[tuple[str, Options]]:
        """Each stored key's models. What is saved and what is drafted are always among the choices."""
        groups = [
            (key.name, [(f"{key.provider}:{name}\n{key.pk}", name) for name in key.model_names])
            for key in keys_usable_by(self.user)
        ]
        saved = self.agent.config
        native = self.draft.texts["harness"] == NATIVE
        loose = {
            text: text.partition("\n")[0]
            for text in (f"{saved.model}\n{saved.model_key}".strip(), self.draft.texts[MODEL])
        }
        loose[DEMO] = "Demo, not a language model" if native else "The harness's own model"
        listed = {value for _, options in groups for value, _ in options}
        return [("", [option for option in loose.items() if option[0] not in listed]), *groups]

    @property
    def efforts(self) -> Options:
        native = self.draft.config.harness == NATIVE
        return [(name, name.title() + (f", {steps} steps" if native else "")) for name, steps in STEP_CEILINGS.items()]

    @property
    def toolsets(self) -> list[tuple[str, str, str]]:
        return [(f"toolset:{key}", each.title, each.about) for key, each in toolsets().items()]

    @property
    def modes(self) -> Options:
        return [(name, title) for name, (title, _) in MODES.items()]

    @property
    def mode_help(self) -> str:
        return MODES[self.draft.config.permissions.mode][1]

    @property
    def rule_groups(self) -> list[tuple[RuleGroup, int, bool]]:
        """Each group, with how many rules it has and whether one of them is refused or broken."""
        texts, faults = self.draft.texts, self.draft.faults
        return [
            (
                group,
                sum(bool(texts.get(row.field)) for row in group.rows),
                any(row.fault or row.field in faults for row in group.rows),
            )
            for group in rule_groups(self.user, self.draft, self.opened)
        ]
