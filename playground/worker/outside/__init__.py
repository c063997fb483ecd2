"""Runs a turn on an outside harness."""

from playground.worker.outside.hosting import PERIODIC, shutdown
from playground.worker.outside.turn import run_outside

__all__ = ["PERIODIC", "run_outside", "shutdown"]
