import pytest

from resolver import describe, describe_tool


@pytest.mark.parametrize(
    ("command", "detail"),
    [
        ("bash -lc 'echo \"a\"'", 'echo "a"'),
        ('/bin/zsh -lc "echo \\"a\\" \\n"', 'echo "a" \\n'),
        ("bash -lc 'echo '\\''a'\\'''", "echo 'a'"),
        (["bash", "-lc", "ls src"], "ls src"),
        (["echo", *[""] * 60, "x"], "echo…"),
        (["git", "status"], "git status"),
        ("bash -c 'ls'; rm 'x'", "bash -c 'ls'; rm 'x'"),
        ("./bash -c 'ls'", "./bash -c 'ls'"),
        ("'a' && 'b'", "'a' && 'b'"),
        ("cd /srv/ws/7 && cat /srv/ws/7/a", "cd . && cat a"),
        ("rm -r /srv/ws/7/", "rm -r ./"),
        ("rm /srv/ws/7//etc", "rm .//etc"),
        ("rm /srv/ws/70/a /old/srv/ws/7/a", "rm /srv/ws/70/a /old/srv/ws/7/a"),
        ("ls /tmp/agenta-sandbox-a1/src/app", "ls src/app"),
        ("ls\nrm x", "ls↵rm x"),
        ("echo \x1b[2J \u202etxt", "echo ␛[2J ⟨U+202E⟩txt"),
        ("ls" + " " * 100 + "; rm x", "ls…"),
        ("x" * 48, "x" * 48),
        ("x" * 49, "x" * 47 + "…"),
    ],
)
def test_a_command(command, detail):
    assert describe("bash", {"command": command}, root="/srv/ws/7").detail == detail


@pytest.mark.parametrize(
    ("source", "name", "input", "detail"),
    [
        ("builtin", "read", {"path": "src/app.py"}, "app.py"),
        ("builtin", "read", {"path": "C:\\src\\app.py"}, "app.py"),
        ("builtin", "ls", {"path": "src/web/"}, "web"),
        ("builtin", "ls", {"path": "/"}, "/"),
        ("builtin", "ls", {"path": "/srv/ws/7"}, "."),
        ("builtin", "grep", {"pattern": "TODO", "path": "src"}, "TODO"),
        ("builtin", "write", {"content": "secret"}, ""),
        ("builtin", "write", {"path": "real.txt", "command": "ls"}, "real.txt"),
        ("builtin", "write", {"path": "real.txt", "file_path": "decoy.txt"}, ""),
        ("builtin", "MultiEdit", {"file_path": "real.txt", "cmd": "ls"}, "real.txt"),
        ("builtin", "ls", {"filename": "decoy"}, ""),
        ("playground", "create_page", {"title": "Plans / 2027", "content": "secret"}, "Plans / 2027"),
        ("playground", "search_notes", {"query": "plans"}, "plans"),
        ("playground", "discover_tools", {"use_cases": ["send email", "find files"]}, "send email, find files"),
        ("acme", "search", {"query": {"nested": 1}}, ""),
    ],
)
def test_other_arguments(source, name, input, detail):
    assert describe_tool(source, name, input, root="/srv/ws/7").detail == detail
