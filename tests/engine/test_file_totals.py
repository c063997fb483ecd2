import asyncio

import pytest

from playground.engine import files
from playground.engine.files import job, reading
from playground.engine.workspace import Workspace


def notice(folder, tool, **arguments):
    return asyncio.run(files.run(Workspace(folder), tool, arguments)).text.splitlines()[-1]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_the_total_counts_from_the_start_whatever_the_offset(tmp_path, ending):
    (tmp_path / "a").write_text("\n".join(["x"] * 500) + ending)

    assert "lines 11 to 15 of 500." in notice(tmp_path, "read", path="a", offset=11, limit=5)
    assert "matches 11 to 210 of 500." in notice(tmp_path, "grep", pattern="x", offset=11)


def test_a_total_that_was_not_counted_to_the_end_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "MAX_COUNTED", 10)
    monkeypatch.setattr(reading, "BLOCK", 2)
    (tmp_path / "a").write_text("x\n" * 500)

    assert "of at least 26." in notice(tmp_path, "read", path="a", limit=5)
    assert "of at least 211." in notice(tmp_path, "grep", pattern="x")
