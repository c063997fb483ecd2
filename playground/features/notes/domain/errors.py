"""Refusals that come with a hint: the call that has the answer. People see the message, and a model both."""

from typing import Any

from playground.domain.errors import Invalid, NotFound, Refusal


class Hinted(Refusal):
    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class Unfit(Hinted, Invalid):
    pass


class Missing(Hinted, NotFound):
    pass


class Trashed(Hinted, NotFound):
    """`restored_with` is the id of the item in the trash that brings it back."""

    def __init__(self, what: str, restored_with: str) -> None:
        hint = "No tool can restore it: ask the user to, from the trash in Notes."
        super().__init__(f"{what} is in the trash.", hint)
        self.restored_with = restored_with


def explained(refusal: Refusal) -> str:
    return f"{refusal} {refusal.hint}".strip() if isinstance(refusal, Hinted) else str(refusal)


def call(tool: str, **arguments: Any) -> str:
    """A call that a model can copy."""
    return f"{tool}({', '.join(f'{name}={value!r}' for name, value in arguments.items() if value is not None)})"
