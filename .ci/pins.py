"""Checks requirements.txt against pyproject.toml. `--export` rewrites it instead; add `--upgrade` for newer pins.

The check walks the installed packages' own metadata, so it needs no network and a new release never fails it.
"""

import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent


def export(options):
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--output-file", "requirements.txt"]
    command += ["--all-extras", "--universal", "--python-version", "3.11", "--no-annotate", "--quiet"]
    subprocess.run(
        [*command, "--custom-compile-command", "python .ci/pins.py --export", *options], cwd=ROOT, check=True
    )


def applies(requirement, extra=""):
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})


def faults(project, pin_lines):
    pins = {}
    for line in filter(None, (line.partition("#")[0].strip() for line in pin_lines)):
        if "==" not in line.partition(";")[0]:
            yield f"{line} is not an exact pin"
        elif applies(pin := Requirement(line)):
            pins[canonicalize_name(pin.name)] = next(iter(pin.specifier)).version

    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    wanted = [need for group in groups for line in group if applies(need := Requirement(line))]
    seen = set()
    while wanted:
        need = wanted.pop()
        name = canonicalize_name(need.name)
        extras = {extra for extra in ["", *need.extras] if (name, extra) not in seen}
        seen |= {(name, extra) for extra in extras}
        if name not in pins or not need.specifier.contains(pins[name], prereleases=True):
            yield f"{need} is needed, but the pin is {pins.get(name, 'missing')}"
        elif extras:
            try:
                own_needs = [Requirement(line) for line in metadata.requires(name) or []]
            except metadata.PackageNotFoundError:
                yield f"{name} is pinned but not installed"
            else:
                wanted += [own for own in own_needs if any(applies(own, extra) for extra in extras)]
    yield from (f"{name} is pinned, but nothing needs it" for name in pins if (name, "") not in seen)


if __name__ == "__main__":
    if "--export" in sys.argv:
        export([option for option in sys.argv[1:] if option != "--export"])
        sys.exit()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    if found := sorted(set(faults(project, (ROOT / "requirements.txt").read_text().splitlines()))):
        sys.exit("\n".join(["requirements.txt is stale. Run `python .ci/pins.py --export`.", *found]))
    print("requirements.txt matches pyproject.toml")
