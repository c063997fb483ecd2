"""CPU times and delays vary from one round to the next, so a figure is the median of several."""

from statistics import median
from typing import Any


def medians(samples: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: median(sample[name] for sample in samples) for name in samples[0]}
