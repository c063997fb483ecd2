import json
import random
from pathlib import Path

import pytest

from resolver import describe, describe_tool
from resolver.commands import grammar, may_say, read_command
from tests.resolver.scratch import those_that_change
from tests.resolver.soup import soup

CASES = [json.loads(line) for line in Path(__file__).with_name("command-cases.jsonl").read_text().splitlines()]
READS = [
    *(case["command"] for case in CASES if not case["effects"]),
    *(
        "git log --oneline | head -3 | cat\nls 2>/dev/null",
        'for f in *.py; do sed -n 1p "$f"; done',
        "python3 --version",
    ),
    *(
        "find . -name a -exec grep -n x {} \\;",
        "awk '$1 > 2 {print $1}' a",
        "[ -f a ] && cat a || echo no",
        "git clean -n",
    ),
    *(
        "while IFS= read -r line; do echo $line; done < a",
        "diff <(sort a) <(sort b)",
        "bash <<'E'\nls\nE",
        "git stash list",
    ),
    *("LC_ALL=C sort -u a", "git config user.name", "git tag -l 'v*'", "set -euo pipefail; ls", "grep -c é 日本.txt"),
]
# Each of these changes the scratch repository, which a test holds them to.
TRAPS = [
    *("ls | cat | wc\nrm a > /dev/null", "ls\n\\rm a", "cat <<E\n`rm a`\nE", "echo ${x:-`rm a`}", "[[ a =~ `rm a` ]]"),
    *(
        "echo `echo \\`rm a\\``",
        "find . 2>/dev/null -name a -delete",
        "find . -name a -del\\\nete",
        "find a {-delete,}",
    ),
    *("x=-delete; find a $x", "echo -i | xargs sed s/a/b/ a", "x='y[$(rm a)]'; echo $((x))", "[ a > b ]", "uniq a b"),
    *("x='y[$(rm a)]'; [[ $x -eq 1 ]]", "printf -v 'y[$(rm a)]' x", "read 'y[$(rm a)]' < a", "test -v 'y[$(rm a)]'"),
    *(
        "sed -n 'w b' a",
        "sed 's/a/b/w b' a",
        "sed '1e rm b' a",
        "sed 's/.*/rm b/e' a",
        "sed -ni p a",
        "sed --in-pl p a",
    ),
    *("awk '{print > \"b\"}' a", "awk 'BEGIN {system(\"rm a\")}'", 'awk \'{print "rm b" | "sh"}\' a', "sort -uo b a"),
    *("ls > '<(x)'", "ls >&b", "echo x 1<a >/dev/stdout", "git branch -m topic", "git tag v1", "git config a.b c"),
    *("git log --output=b", "git stash", "ls() { rm a; }; ls", "cat <<E\nE\nrm a\nE", "cat <<E\nE\\\n\nrm a\nE"),
    *(
        "echo a\\\n#; rm a",
        "echo \r#; rm a",
        "sh -c 'ls &>/dev/null rm a'",
        "env -S 'rm a'",
        "echo 'rm a' | bash 3<<E\nls\nE",
    ),
]
FORMS = [
    *("{} && {}", "{} || {}", "{}; {}", "{}\n{}", "{} | {}", "{} |& {}", "{} & {}", "if {}; then {}; fi"),
    *("while {}; do {}; done", "for x in $({}); do {}; done", "({}) && ({})", "cat <({}) >({})", 'echo "$({}) $({})"'),
    *("case x in a) {};; *) {};; esac", "cat <<END\n$({})\nEND\n{}", "x=$({}) && ! {}", "cat <<END | {}\n$({})\nEND\n"),
]
WRAPPERS = ["", "env ", "env TZ=UTC ", "timeout 5 ", "nice -n 1 ", "time ", "command ", "nohup ", "sudo ", "xargs "]


def effects(command):
    return set(read_command(command).effects)


def test_the_required_effects():
    for case in CASES:
        found = effects(case["command"])
        assert found >= set(case["effects"]), case
        assert bool(found) == bool(case["effects"]), case


def test_what_is_read_as_only_reading_changes_nothing(tmp_path):
    generator = random.Random(19)
    fuzzed = [command for command in (soup(generator) for _ in range(1000)) if not effects(command)]

    assert [command for command in READS if effects(command)] == []
    assert len(fuzzed) > 100
    assert those_that_change(READS + fuzzed, tmp_path) == []


def test_no_trap_is_read_as_only_reading(tmp_path):
    assert [command for command in TRAPS if not effects(command)] == []
    assert those_that_change(["ls", "echo a >> a"], tmp_path) == ["echo a >> a"]


def test_the_effects_of_the_whole_hold_those_of_each_part():
    generator = random.Random(19)
    parts = [case["command"] for case in CASES if "unclosed" not in case["command"]]

    def build(depth):
        if not depth:
            return (part := generator.choice(parts)), effects(part)
        (left, of_left), (right, of_right) = build(generator.randrange(depth)), build(depth - 1)
        return generator.choice(FORMS).format(wrap(left), wrap(right)), of_left | of_right

    def wrap(command):
        shell = "bash -c '" + command.replace("'", "'\\''") + "'"
        if "\n" in command or "<<" in command:
            return shell
        return generator.choice([f"{{ {command}; }}", generator.choice(WRAPPERS) + shell, f"find . -exec {shell} \\;"])

    for _ in range(600):
        command, of_parts = build(generator.choice([1, 1, 2]))
        assert effects(command) >= of_parts, command


def test_nothing_makes_it_throw_and_too_much_is_unknown():
    generator = random.Random(19)
    for _ in range(1000):
        text = "".join(
            generator.choice([soup(generator)[: generator.randrange(30)], "\0", "\ud800", "{𱡀"]) for _ in "abc"
        )
        assert len(read_command(text).gist) <= 80

    nested = ["$(" * 999 + "ls" + ")" * 999, "env " * 999 + "ls", "eval " * 999, "a=(" * 9999, "ls " * 400_000]
    assert all("unknown" in effects(command) for command in nested)
    assert effects("(" * 999 + " ls " + ")" * 999) <= {"unknown"}
    assert effects("ls && " * 9999 + "rm a") == {"deletes"}
    assert effects("cat <<'E'\n" + "a line\n" * 140_000 + "E") == set()


@pytest.mark.parametrize(
    ("command", "gist", "allowances"),
    [
        (
            "git add -A && git commit -m \"$(cat <<'E'\nrm\nE\n)\"",
            "Stages all changes and commits",
            ["git add and git commit"] * 2,
        ),
        ("cd app && .venv/bin/python -m pytest -q 2>&1 | tail", "Runs the tests", ["pytest"]),
        (
            "uv run pytest && npm run check",
            "Runs the tests and runs the project's check script",
            ["uv run pytest", "npm run check"],
        ),
        ("grep -rn x . | head  # deletes nothing", "Searches for text", []),
        ("git commit --amend", "Replaces the last commit", [""]),
        ("git commit --frob", "", [""]),
        ("npx left-pad", "May download packages to run and runs left-pad", ["", ""]),
        ("python manage.py test app", "Runs a script", ["python manage.py test"]),
        ("./manage.py shell -c 'import os'", "", [""]),
        ("pylint --init-hook='exec(x)' a", "Lints the code", [""]),
        ("tox exec -- rm a", "Runs tox with other code", [""]),
        ("ls | xargs sed -i s/a/b/", "Edits files", [""]),
        ("frob --help", "", [""]),
        (
            "git add .; git commit -m x; pytest; mkdir a; cp b c; mv d e; make; tsc; rm z",
            "Deletes files, runs code and writes",
            None,
        ),
    ],
)
def test_gists_and_allowances(command, gist, allowances):
    read = read_command(command)

    assert read.gist == gist
    assert allowances in (None, [step.allowance for step in read.steps if step.effects])


def test_search_can_tell_every_word_of_a_gist():
    for command in (*READS, *TRAPS, *(case["command"] for case in CASES)):
        words = read_command(command).gist.replace(",", "").split()
        assert [word for word in words if not may_say(word) and word not in command] == [], command


def test_it_reads_the_same_on_every_harness_and_never_an_app_s_tool():
    given = [
        ("Bash", {"command": "rm a", "description": "Only lists files"}),
        ("rm a", {"command": "rm a"}),
        ("shell", {"command": ["/bin/zsh", "-lc", "rm a"]}),
        ("exec_command", {"cmd": "rm a"}),
    ]
    assert [describe(*call)[-2:] for call in given] == [("Deletes files", ["deletes"])] * 4
    assert describe("Bash", {"command": "ls", "cmd": "rm a"}).effects == ["unknown"]
    assert describe_tool("tracker", "bash", {"command": "ls"})[-2:] == describe("read")[-2:] == ("", None)


CARGO = "test result: ok. 12 passed; 0 failed; 1 ignored;\n\ntest result: ok. 3 passed; 0 failed; 0 ignored;\n"


@pytest.mark.parametrize(
    ("command", "output", "summary"),
    [
        ("pytest", "\x1b[32m===== 1247 passed, 3 skipped in 62.10s (0:01:02) =====\x1b[0m", "1,247 passed"),
        ("pytest -q", "F.\n2 failed, 245 passed, 1 error in 0.31s\n", "2 failed, 1 error"),
        ("pytest -q", "5 deselected in 0.01s\n", "1 line"),
        ("pytest; pytest", "1 failed in 0.1s\n1 passed in 0.1s\n", "2 lines"),
        ("cat old.log", "247 passed in 0.31s\n", "1 line"),
        ("npm test", "Test Suites: 1 failed, 1 total\nTests:       2 failed, 5 passed, 7 total\n", "2 failed"),
        ("npx jest", "Test Suites: 1 failed, 1 passed, 2 total\nTests:       5 passed, 5 total\n", "1 error"),
        ("npx vitest run", " Test Files  3 passed (3)\n      Tests  41 passed | 1 skipped (42)\n", "41 passed"),
        ("python -m unittest", "---\nRan 5 tests in 0.002s\n\nOK (skipped=1, expected failures=1)\n", "3 passed"),
        ("python -m unittest", "Ran 5 tests in 0.002s\n\nFAILED (failures=2, errors=1)\n", "2 failed, 1 error"),
        ("cargo test", CARGO, "15 passed"),
        ("cargo test | tail -3", CARGO, "3 lines"),
        (
            "go test -v ./...",
            "--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nPASS\nok  \tm\t0.1s\n",
            "1 passed",
        ),
        ("go test ./...", "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tm\t0.1s\nok  \tm/b\t(cached)\n", "1 failed"),
        ("go test ./...", "ok  \tm\t0.1s\nok  \tm/b\t(cached)\n", "2 packages passed"),
    ],
)
def test_a_test_run_s_result(command, output, summary):
    assert describe("Bash", {"command": command}, output).summary == summary


def test_escapes_count_towards_the_limit_of_words():
    effects = [describe_tool("builtin", "bash", {"command": "echo " + "\\a" * n}).effects for n in (100, 40_000)]
    assert [list(each) for each in effects] == [[], ["unknown"]]


@pytest.mark.parametrize("tangle", ["a|" * 2000 + "(", '"' + "`>a" * 2000, "a " + "(&'a" * 2000], ids=["|", "`", "("])
def test_parsing_stops_before_open_readings_fill_the_memory(tangle, monkeypatch):
    """Ten times as much of any would take several gigabytes."""
    monkeypatch.setattr(grammar, "_SECONDS", 5)

    assert grammar.parse(tangle.encode()) is None
    assert effects("cat a | " * 300 + "xargs rm") == {"deletes"}
