"""What a harness is started with, and how it fails."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from playground.domain.steps import Endpoint
from playground.domain.tools import ToolSpec
from playground.engine.providers.addresses import Address, address_of
from playground.features.harnesses.engine.presets import Profile

WAIT_SECONDS = 7 * 24 * 3600
"""How long a harness should wait for one of our tools, which may be waiting for a person."""


class HarnessError(Exception):
    """The headline names the cause and the detail gives the fix."""

    def __init__(self, headline: str, detail: str = "") -> None:
        super().__init__(headline)
        self.headline = headline
        self.detail = detail


@dataclass(frozen=True)
class Setup:
    profile: Profile
    workspace: Path
    folder: Path
    """Ours, for this session: what we would otherwise have to write into the user's configuration."""
    instructions: str = ""
    toolsets: tuple[str, ...] = ("files", "shell")
    tools: tuple[ToolSpec, ...] = ()
    unlisted: tuple[str, ...] = ()
    """The identities of tools that can be called, but are not listed until the agent finds them."""
    endpoint: Endpoint | None = None
    """None leaves the model to the harness."""
    effort: str = "medium"
    hidden: tuple[Path, ...] = ()
    """The playground's own files and folders. The workspace and `folder` stay usable inside one."""

    @property
    def fingerprint(self) -> str:
        """A running harness serves another turn only while this is unchanged."""
        secrets = (self.profile.env, self.endpoint and self.endpoint.api_key)
        return hashlib.sha256(repr((self, secrets)).encode(errors="replace")).hexdigest()

    @property
    def model(self) -> str:
        return self.endpoint.model.partition(":")[2] if self.endpoint else ""

    @property
    def stored(self) -> Address | None:
        """The model key that was stored for the agent. Without one, a harness signs in by itself."""
        endpoint = self.endpoint
        return address_of(endpoint) if endpoint and (endpoint.api_key or endpoint.base_url) else None

    def builtins(self, *, files: list[str], shell: list[str]) -> list[str]:
        return (files if "files" in self.toolsets else []) + (shell if "shell" in self.toolsets else [])
