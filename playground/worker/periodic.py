"""Background work. A module in this package that exports `PERIODIC` has it run by whatever runs turns."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Periodic:
    seconds: float
    run: Callable[[], Awaitable[None]]
    """It must be safe to run on several machines at once."""
