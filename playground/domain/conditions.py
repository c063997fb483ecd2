"""A condition is trouble that is true now. A check finds it, and it goes once the check no longer does."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID


@dataclass(frozen=True)
class Finding:
    """With no agent, it concerns everyone."""

    headline: str
    """Names the cause. Findings with the same words are shown as one."""
    detail: str = ""
    """Gives the fix."""
    agent_id: UUID | None = None
    """Shown on that agent's sessions and on its user's overview."""
    staff_only: bool = False
    subject: str = ""
    """Tells one check's findings for one agent apart. While it stays the same, so does "since"."""
    link: str = ""
    """The path of the page where it is fixed."""
    link_text: str = ""
    since: datetime | None = None
    """When it began, if the check knows. Otherwise it is when it was first found."""
