import asyncio
import os

import pytest

from playground.domain.errors import Conflict
from playground.domain.tools import ToolError
from playground.engine import files
from playground.engine.files import job
from playground.engine.folders import Folder
from playground.engine.uploads import save_upload
from playground.engine.workspace import Workspace


@pytest.fixture
def space(tmp_path):
    home = tmp_path / "work/data/home"
    home.mkdir(parents=True)
    (home / "key").write_text("secret")
    (tmp_path / "key").write_text("secret")
    return Workspace(tmp_path / "work", hidden=(home,))


def use(space, name, **arguments):
    return asyncio.run(files.run(space, name, arguments)).text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_works_alike_however_it_was_saved(space, encoding, end):
    file = space.root / "a"
    file.write_bytes("one\ncafé €\nend\n".replace("\n", end).encode(encoding))
    file.chmod(0o750)
    text, _, notice = use(space, "read", path="a").partition("[The file is in ")
    assert (text, bool(notice)) == ("one\ncafé €\nend\n", not encoding.startswith("utf-8"))
    assert use(space, "read", path="a", offset=3).splitlines()[0] == "end"
    assert use(space, "grep", pattern="é €$").splitlines()[0] == "a:2:café €"
    use(space, "edit", path="a", old_text="€\nend", new_text="£\nmore\nend")
    assert file.read_bytes() == "one\ncafé £\nmore\nend\n".replace("\n", end).encode(encoding)
    use(space, "write", path="a", content="né\n")
    assert file.read_bytes() == f"né{end}".encode(encoding)
    assert file.stat().st_mode & 0o777 == 0o750


def test_an_accent_is_found_though_stored_as_two_characters(space):
    (space.root / "a").write_bytes("cafe\u0301 noir".encode())
    assert use(space, "grep", pattern="café") == "a:1:cafe\u0301 noir"
    use(space, "edit", path="a", old_text="café", new_text="tea")
    assert (space.root / "a").read_bytes() == b"tea noir"


def test_edit_keeps_mixed_line_ends_and_stray_bytes(space):
    (space.root / "a").write_bytes(b"\xc3\xa9\xff\r\nb\nc\r\nd")
    use(space, "edit", path="a", old_text="b\nc\n", new_text="b\nC\n")
    assert (space.root / "a").read_bytes() == b"\xc3\xa9\xff\r\nb\nC\r\nd"


@pytest.mark.parametrize("name", ["read", "grep", "write", "edit"])
@pytest.mark.parametrize("path", ["../key", "out/key", "data/home/key", "in/key", "nul\0"])
def test_no_tool_reaches_outside_or_into_what_is_hidden(space, name, path):
    (space.root / "out").symlink_to("..")
    (space.root / "in").symlink_to("data/home")
    with pytest.raises(ToolError, match=r"outside|private|no path can"):
        use(space, name, path=path, pattern="s", content="x", old_text="secret", new_text="x")
    assert use(space, "grep", pattern="secret").startswith("No matches.")
    assert use(space, "glob", pattern="**/*") == "data/\nin\nout"


def test_a_symlink_swapped_in_after_the_check_is_not_followed(space, monkeypatch):
    (space.root / "d").mkdir()
    enter = Folder.enter

    def swap_then_enter(folder, name, **options):
        (space.root / "d").rmdir()
        (space.root / "d").symlink_to("..")
        return enter(folder, name, **options)

    monkeypatch.setattr(Folder, "enter", swap_then_enter)
    with pytest.raises(ToolError):
        use(space, "read", path="d/key")


def test_pipes_and_binary_files_are_named_as_such(space):
    os.mkfifo(space.root / "pipe")
    (space.root / "binary").write_bytes(bytes(range(256)))
    for name in ("pipe", "binary"):
        with pytest.raises(ToolError, match=f"is a {name}"):
            use(space, "read", path=name)
    assert use(space, "grep", pattern="ABC").startswith("No matches.\n[Skipped as binary: binary.")


def test_a_cap_that_bites_leads_to_the_rest(space):
    (space.root / "a").write_text("x\n" * 2001 + "y" * 45_000 + "z")
    assert use(space, "read", path="a").endswith("offset=2001.]")
    assert use(space, "read", path="a", offset=2002).endswith("column=45001.]")
    assert use(space, "read", path="a", offset=2002, column=45_001) == "z"
    assert use(space, "grep", pattern="x").endswith("offset=201.]")
    assert use(space, "grep", pattern="x", offset=2001) == "a:2001:x"


def test_a_catastrophic_pattern_is_ended(space, monkeypatch):
    monkeypatch.setattr(job, "SECONDS", 0.5)
    (space.root / "a").write_text("a" * 80 + "!")
    with pytest.raises(ToolError, match="time limit"):
        use(space, "grep", pattern="(a+)+$")


def test_a_preview_is_the_true_diff_or_a_warning(space):
    (space.root / "a").write_text("a\nb\nb\n")
    sure, unsure = (
        asyncio.run(files.preview(space, "edit", {"path": "a", "old_text": old, "new_text": "c"})) for old in "ab"
    )
    assert sure.diff == "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n-a\n+c\n b\n b\n"
    assert "2 times" in unsure.warning
    assert (space.root / "a").read_text() == "a\nb\nb\n"


def test_an_upload_gets_a_safe_new_name_and_passes_no_symlink(space):
    assert [save_upload(space, "../a b.txt", [b"x"]) for _ in "12"] == ["uploads/a_b.txt", "uploads/a_b-2.txt"]
    (space.root / "uploads").rename(space.root / "old")
    (space.root / "uploads").symlink_to("..")
    with pytest.raises(Conflict):
        save_upload(space, "a", [b"x"])
