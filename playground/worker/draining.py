"""A worker that is stopping lets go of each turn where nothing is in hand: between a step and a call."""

import threading

draining = threading.Event()


class Drained(Exception):
    """The turn is still due, and its job goes to another worker."""


def leave_if_draining() -> None:
    if draining.is_set():
        raise Drained
