"""Files as other programs and systems leave them."""

import asyncio
import os
import random
import subprocess
import sys
import threading

import pytest

from playground.domain import diffs
from playground.domain.tools import ToolError
from playground.engine import files
from playground.engine.files.job import OutOfTime
from playground.engine.workspace import Workspace


@pytest.fixture
def use(tmp_path):
    return lambda name, **arguments: asyncio.run(files.run(Workspace(tmp_path), name, arguments)).text


def fill(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("codec", "name", "word", "added"),
    [
        ("cp1251", "1251", "Привет, мир", "город"),
        ("cp932", "932", "表示ソフト", "日本"),
        ("gbk", "GB", "你好世界", "中文"),
    ],
)
def test_a_legacy_file_is_read_searched_and_edited_in_its_encoding(use, tmp_path, codec, name, word, added):
    (tmp_path / "a").write_bytes(f"C:\\tmp\n{word}\n".encode(codec))

    text, _, notice = use("read", path="a").partition("[")
    assert (text, name in notice) == (f"C:\\tmp\n{word}\n", True)
    assert use("grep", pattern=word).startswith(f"a:2:{word}\n[Not in UTF-8: a (")
    assert name in use("edit", path="a", old_text="\\", new_text=f"/{added}/", replace_all=True)
    assert (tmp_path / "a").read_bytes() == f"C:/{added}/tmp\n{word}\n".encode(codec)


def test_an_encoding_that_is_given_overrides_the_guess(use, tmp_path):
    use("write", path="a", content="Łódź\n", encoding="cp852")
    use("edit", path="a", old_text="ź", new_text="ż", encoding="cp852")

    assert (tmp_path / "a").read_bytes() == "Łódż\n".encode("cp852")
    assert use("read", path="a", encoding="cp852") == "Łódż\n[The file is in cp852.]"
    assert use("grep", pattern="Łó", encoding="cp852") == "a:1:Łódż"
    assert "to UTF-8" in use("write", path="a", content="Łódź\n", encoding="utf-8")
    for wrong in ("klingon", "base64", "punycode"):
        with pytest.raises(ToolError, match="not an encoding"):
            use("read", path="a", encoding=wrong)


@pytest.mark.parametrize(
    ("data", "new", "reason"),
    [
        ("Привет, мир x".encode("cp1251"), "中", "has no “中”"),
        ("表示ソフト x".encode("cp932") + b"\x87\x90", "y", "would alter bytes"),
    ],
)
def test_a_change_that_cannot_keep_the_other_bytes_is_refused(use, tmp_path, data, new, reason):
    (tmp_path / "a").write_bytes(data)
    for name in ("edit", "write"):
        with pytest.raises(ToolError, match=reason):
            use(name, path="a", old_text="x", new_text=new, content=new)
    assert (tmp_path / "a").read_bytes() == data


def test_a_write_does_not_turn_stray_bytes_into_question_marks(use, tmp_path):
    (tmp_path / "a").write_bytes("é è ê ë ".encode() + b"\xff")
    with pytest.raises(ToolError, match="would lose them"):
        use("write", path="a", content=use("read", path="a") + "more")


def test_grep_finds_the_line_or_names_what_it_skipped(use, tmp_path):
    fill(tmp_path, {"real/a": "needle\n", "here/log": "start\n" + "\0" * 5000 + "\nneedle é\n"})
    (tmp_path / "here/blob").write_bytes(b"\0" * 8 + b"A\0" * 50 + b"needle")
    for name, target in {"file": "../real/a", "folder": "../real", "far": tmp_path.parent / "x", "lost": "x"}.items():
        (tmp_path / "here" / name).symlink_to(target)

    linked, log, *skipped = use("grep", pattern="needle", path="here").split("\n")

    assert (linked, log) == ("here/file:1:needle", "here/log:3:needle é")
    assert [line.split(": ")[1].split(".")[0] for line in skipped] == [
        "here/blob",
        "here/far",
        "here/folder",
        "here/lost",
    ]


@pytest.mark.parametrize("text", ["price £5\n", "© 2020\n", "x = 1\n" * 50_000 + "café €\n"], ids=["£", "©", "late"])
def test_a_sign_or_two_in_windows_1252_is_not_taken_for_another_code_page(use, tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode("cp1252"))

    assert use("grep", pattern="[£©€]").split("\n")[0].endswith(text.splitlines()[-1])


def test_a_log_that_a_rotation_left_with_nuls_at_its_start_is_text_and_nuls_alone_are_not(use, tmp_path):
    fill(tmp_path, {"log": "\0" * 200_000 + "\nneedle\n", "zeros": "\0" * 5000})

    assert use("grep", pattern="needle").startswith("log:2:needle\n[Skipped as binary: zeros.")


def test_a_single_nul_does_not_make_a_log_another_encoding(use, tmp_path):
    fill(tmp_path, {"log": "a\0b\n" + "line\n" * 20_000 + "café\n"})

    assert use("grep", pattern="é") == "log:20002:café"


def test_searches_leave_out_what_git_would_unless_told_to_look(use, tmp_path):
    names = ["a.log", "keep.log", "top", "src/top", "src/b.log", "src/gen/x", "src/own", "build/c.log", "own", "mine"]
    fill(tmp_path, dict.fromkeys(names, "needle"))
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    rules = "\ufeff*.log\r\n!keep.log\r\n/top\r\nbuild/\r\n!build/c.log\r\n!\r\n*a*a*a*a*a*a*a*b\r\n"
    fill(tmp_path, {".gitignore": rules, "src/.gitignore": "own\ngen/\n!b.log\n", ".git/info/exclude": "mine\n"})
    command = ["git", "-C", tmp_path, "ls-files", "--others", "--exclude-standard"]
    wanted = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    def found(**arguments):
        return sorted(line.split(":")[0] for line in use("grep", pattern="needle", **arguments).split("\n"))

    assert [path for path in use("glob", pattern="**/*").split() if not path.endswith("/")] == wanted
    assert found() == ["keep.log", "own", "src/b.log", "src/top"]
    assert found(path="src") == ["src/b.log", "src/top"]
    assert found(path="build") == ["build/c.log"]
    assert found(include_ignored=True) == sorted(names)
    assert "include_ignored=true" in use("glob", pattern="**/x")


def test_any_mix_of_patterns_leaves_out_just_what_git_does(use, tmp_path):
    fill(tmp_path, {folder + name: "" for folder in ("", "a/", "b/", "a/b/", "a/a/") for name in ("x.log", "y", "#z")})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    patterns = ["a", "a/", "/a", "b/", "*", "*/", "**", "**/", "/*", "/*/", "a/*", "a/**", "b/**/", "**/b", "a/b"]
    patterns += ["a/**/y", "*.log", "[ab]", "\\#z", "#z"]
    dice, command = random.Random(1), ["git", "-C", tmp_path, "ls-files", "--others", "--exclude-standard"]

    for _ in range(60):
        rules = ["".join(f"{dice.choice(['', '!'])}{one}\n" for one in dice.sample(patterns, 3)) for _ in "12"]
        fill(tmp_path, dict(zip([".gitignore", "a/.gitignore"], rules, strict=True)))

        found = {line for line in use("glob", pattern="**/*").split("\n") if not line.endswith(("/", "."))}

        assert found == set(subprocess.check_output(command, text=True).split()), rules


def test_a_name_that_looks_the_same_as_one_file_is_that_file(use, tmp_path):
    fill(tmp_path, {"Cafe\u0301/Log 9.15\u202fAM.txt": "a", "b\u00a0c": "", "b\u202fc": ""})

    use("edit", path="Café/Log 9.15 AM.txt", old_text="a", new_text="b")

    assert use("read", path="Café/Log 9.15 AM.txt") == "b"
    assert use("glob", pattern="**/* AM.txt") == "Cafe\u0301/Log 9.15\u202fAM.txt"
    with pytest.raises(ToolError, match=r"2 names look like b c: 'b\\xa0c'"):
        use("read", path="b c")


def pdf(*pages):
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for text in pages:
        content = f"BT /F 9 Tf ({text}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{table}trailer\n<</Root 1 0 R/Size {len(objects) + 1}>>\nstartxref\n{len(body)}\n%%EOF"


def test_a_pdf_gives_its_text_by_pages(use, tmp_path):
    fill(tmp_path, {"a.pdf": pdf("Rent is due", "", "Signed"), "cut.pdf": pdf("x")[:40]})

    first, second = use("read", path="a.pdf", limit=2), use("read", path="a.pdf", offset=3)

    assert first == "[Page 1 of 3]\nRent is due\n[These are lines 1 to 2 of at least 5. For more, read with offset=3.]"
    assert second == "[Page 2 of 3]\n[This page has no text. It may be a scan or a picture.]\n[Page 3 of 3]\nSigned\n"
    with pytest.raises(ToolError, match="damaged"):
        use("read", path="cut.pdf")


def test_each_page_of_a_pdf_is_parsed_once_until_the_file_changes(use, tmp_path, monkeypatch):
    fill(tmp_path, {"a.pdf": pdf(*"abcdef")})
    begun_after, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **more: begun_after.append(argv[3]) or start(argv, **more))

    lines = [use("read", path="a.pdf", offset=offset, limit=1)[0] for offset in (2, 12, 4, 12)]
    fill(tmp_path, {"a.pdf": pdf("new")})

    assert (lines, use("read", path="a.pdf", offset=2)) == (["a", "f", "b", "f"], "new\n")
    assert begun_after == ["0", "2", "0"]


@pytest.mark.parametrize("new", ["", "much longer than it was"])
def test_an_edit_reaches_every_name_of_a_hard_linked_file(use, tmp_path, new):
    fill(tmp_path, {"a": "(old)"})
    (tmp_path / "b").hardlink_to(tmp_path / "a")

    assert "1 other name" in use("edit", path="a", old_text="old", new_text=new)
    assert (tmp_path / "b").read_text() == f"({new})"
    assert (tmp_path / "b").samefile(tmp_path / "a")


def test_a_kill_during_a_write_leaves_the_old_file_and_no_other(tmp_path):
    fill(tmp_path, {"a": "old"})
    program = """
import os, pathlib, sys
from playground.engine.folders import Folder
os.fsync = lambda _: os.kill(os.getpid(), 9)
with Folder.at(pathlib.Path(sys.argv[1])) as folder, folder.draft("a", b"new", like=folder.stat("a")) as publish:
    publish()
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path], check=False).returncode == -9
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "old"}


def test_without_nameless_files_a_write_still_leaves_only_the_file(use, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)
    for content in ("one", "two"):
        use("write", path="a", content=content)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "two"}


def test_stop_ends_the_work_on_a_diff(tmp_path, monkeypatch):
    fill(tmp_path, {"a": "".join(f"sensor {number}\nvalue OLD\n" for number in range(50))})
    begun, stopped, ended, outcome = threading.Event(), threading.Event(), threading.Event(), []
    unified = diffs.unified

    def held(*arguments):
        begun.set()
        stopped.wait(30)
        try:
            outcome.append(unified(*arguments))
        except OutOfTime as error:
            outcome.append(error)
        ended.set()
        return ""

    async def preview_and_stop():
        arguments = {"path": "a", "old_text": "OLD", "new_text": "NEW", "replace_all": True}
        task = asyncio.create_task(files.preview(Workspace(tmp_path), "edit", arguments))
        await asyncio.to_thread(begun.wait, 30)
        task.cancel()
        await asyncio.wait([task])
        stopped.set()
        await asyncio.to_thread(ended.wait, 30)

    monkeypatch.setattr(diffs, "unified", held)
    asyncio.run(preview_and_stop())

    assert isinstance(outcome[0], OutOfTime)


def test_a_hard_link_does_not_make_grep_look_at_every_file_of_the_workspace(use, tmp_path, monkeypatch):
    fill(tmp_path, {"src/a": "needle", "src/b": "needle", **{f"node_modules/{number}": "" for number in range(5)}})
    (tmp_path / "node_modules/.env").hardlink_to(tmp_path / "src/a")
    looked_at, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **options: looked_at.append(str(path)) or stat(path, **options))

    found = use("grep", pattern="needle", path="src")

    assert found.startswith("src/b:1:needle\n[Skipped, as such files usually hold secrets: src/a.")
    assert {path for path in looked_at if "node_modules/" in path} == {f"{tmp_path}/node_modules/.env"}
