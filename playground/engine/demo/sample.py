"""The small project that the starter agent works on."""

from contextlib import suppress
from pathlib import Path

FILES = {
    "README.md": """\
# Garden planner

A sample project for trying out an agent. Change or delete anything here.

- `plants.csv` says how often each plant needs water.
- `src/watering.py` prints what to water on a given day: `python3 src/watering.py 6`.
- `notes.md` holds the plans for this season.
""",
    "notes.md": """\
# Notes

The compost arrives on Tuesday.

- TODO: move the basil to the south bed
- TODO: order garlic before October
""",
    "plants.csv": """\
plant,bed,water_every_days
tomato,south,2
basil,east,1
carrot,north,3
rosemary,south,7
""",
    "src/watering.py": '''\
"""Prints the plants that need water on a given day of the season."""

import csv
import sys
from pathlib import Path

PLANTS = Path(__file__).parent.parent / "plants.csv"


def thirsty(day):
    # TODO: skip the days after rain
    with PLANTS.open(newline="") as file:
        return [row["plant"] for row in csv.DictReader(file) if day % int(row["water_every_days"]) == 0]


if __name__ == "__main__":
    day = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    print(f"Day {day}: water {', '.join(thirsty(day))}")
''',
}


def create_sample_workspace(folder: Path) -> None:
    """A file that is already there is left as it is."""
    for name, text in FILES.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
