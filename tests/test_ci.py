"""The checks that CI relies on must be able to fail."""

import os
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROJECT = {"dependencies": ["sqlparse>=0.3"], "optional-dependencies": {"none": ["absent; python_version < '3'"]}}
PIN = f"sqlparse=={version('sqlparse')}"


@pytest.mark.parametrize(
    ("pins", "faults"),
    [
        (["# A comment", PIN, "absent==1 ; python_version < '3'"], []),
        ([], ["sqlparse>=0.3 is needed, but the pin is missing"]),
        (["sqlparse==0.1"], ["sqlparse>=0.3 is needed, but the pin is 0.1"]),
        ([PIN, "left-over==1"], ["left-over is pinned, but nothing needs it"]),
        ([PIN, "-e ."], ["-e . is not an exact pin"]),
    ],
)
def test_stale_pins_are_found(pins, faults):
    assert list(runpy.run_path(str(ROOT / ".ci/pins.py"))["faults"](PROJECT, pins)) == faults


def test_a_skip_fails_in_ci(tmp_path):
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_one.py").write_text("import pytest\ndef test_one(): pytest.skip('No browser')")
    (tmp_path / "test_all.py").write_text("import pytest\npytest.importorskip('absent_module')")

    result = subprocess.run(
        [sys.executable, "-m", "pytest", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env={"PATH": os.defpath, "CI": "true", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )

    assert "1 failed, 1 error" in result.stdout
    assert "No browser" in result.stdout
