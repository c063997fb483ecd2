"""An agent's setup: the content of a revision. It never holds a secret."""

import hashlib
import json
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from playground.domain.errors import Invalid
from playground.domain.text import without_escapes

NATIVE = "native"
DEMO = "demo"
STEP_CEILINGS = {"low": 6, "medium": 12, "high": 24}
MOST_STEPS = 500

Mode = Literal["allow", "ask", "deny", "allow_reads"]
Rule = Literal["allow", "ask", "deny"]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Text = Annotated[str, StringConstraints(max_length=200_000, pattern=r"^[^\x00]*$")]
Folder = Annotated[str, StringConstraints(max_length=4096, pattern=r"^[^\x00]*$")]
RuleKey = Annotated[str, StringConstraints(max_length=400, pattern=r"^[^:\s\x00]+:[^\x00]+$")]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Permissions(Section):
    mode: Mode = "allow_reads"
    rules: dict[RuleKey, Rule] = {}
    """Keyed by `source:tool` or `source:*`."""


class Sandbox(Section):
    network: bool = False
    folders: list[Folder] = []
    """Host folders that commands may also use."""


class AgentConfig(Section):
    name: Line
    instructions: Text = ""
    harness: Line = NATIVE
    model: Line = DEMO
    model_key: Annotated[str, StringConstraints(pattern=r"^[0-9a-f-]{0,36}$")] = ""
    """The id of a stored model key. Blank leaves the choice to us."""
    effort: Literal["low", "medium", "high"] = "medium"
    max_steps: Annotated[int, Field(strict=True, ge=1, le=MOST_STEPS)] | None = None
    """For one turn. None leaves it to `effort`."""
    max_cost: Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] | None = None
    """US dollars for one turn. None is no limit."""
    toolsets: list[Line] = ["files", "shell", "ask"]
    """Keys of the toolsets that the core and the features add."""
    apps: list[Line] = []
    skills: list[Line] = []
    """Ids of immutable skill versions."""
    workspace: Folder = ""
    """Blank means a folder of the agent's own."""
    permissions: Permissions = Permissions()
    sandbox: Sandbox = Sandbox()
    starters: list[Annotated[Text, Field(min_length=1, max_length=2000)]] = Field(default=[], max_length=12)

    @field_validator("name", mode="before")
    @classmethod
    def _on_one_line(cls, name: object) -> object:
        return " ".join(without_escapes(name).split()) if isinstance(name, str) else name

    @property
    def step_ceiling(self) -> int:
        """An outside harness hides its steps from us, so there it is calls that are counted."""
        return self.max_steps or (STEP_CEILINGS[self.effort] if self.harness == NATIVE else MOST_STEPS)

    @property
    def builtin_scope(self) -> str:
        """What a grant for a file or shell tool was given for. When it changes, such a grant is void."""
        facts = json.dumps([self.harness, self.workspace, self.sandbox.network, sorted(self.sandbox.folders)])
        return hashlib.sha256(facts.encode()).hexdigest()[:16]

    def changed(self, changes: dict[str, Any]) -> "AgentConfig":
        """Apply changes. Within a section, the fields that are not mentioned keep their values."""
        fields = self.model_dump()
        for name, value in changes.items():
            is_section = isinstance(value, dict) and isinstance(fields.get(name), dict)
            fields[name] = fields[name] | value if is_section else value
        return parse_config(fields)


def parse_config(fields: dict[str, Any]) -> AgentConfig:
    try:
        return AgentConfig.model_validate(fields)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise Invalid("; ".join(faults)) from None


def exact_amount(dollars: float) -> str:
    """An amount that someone chose, with its cents and never rounded: 2.50, 0.005."""
    whole, _, fraction = f"{Decimal(repr(dollars)):f}".partition(".")
    return f"{whole}.{fraction:0<2}"


def is_spent(limit: float, spent: float | None) -> bool:
    """As floats, ten steps of $0.10 come to just under a dollar."""
    return spent is not None and round(spent - limit, 12) >= 0
