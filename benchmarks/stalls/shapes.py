"""Awkward texts. Each is a function from a size, in characters, to a text of about that size."""

from collections.abc import Callable

Shape = Callable[[int], str]


def repeated(piece: str, before: str = "", after: str = "") -> Shape:
    return lambda size: before + piece * (size // len(piece)) + after


def numbered(line: str) -> Shape:
    return lambda size: "".join(line.format(number) for number in range(size // len(line.format(size))))


def nested(opener: str, closer: str, before: str = "", after: str = "") -> Shape:
    return lambda size: before + repeated(opener)(size // 2) + "x" + repeated(closer)(size // 2) + after


def short_rows(size: int) -> str:
    return f"{'|a' * (size // 8)}\n{'|-' * (size // 8)}\n" + "a\n" * (size // 4)


ANY: dict[str, Shape] = {
    "one word": repeated("a"),
    "spaces": repeated(" ", "a", "b"),
    "blank lines": repeated("\n", "a", "b"),
    "backslashes": repeated("\\"),
    "quotes": repeated("\"'"),
    "open brackets": repeated("[({"),
    "open escapes": repeated("\x1b[1;"),
}
MARKDOWN: dict[str, Shape] = ANY | {
    "blank lines in C": repeated("\n", "```c\nint x", ";\n```"),
    "spaces in Java": repeated("a ", "```java\n", "\n```"),
    "many fences": repeated("```c\nx\n```\n"),
    "> signs": repeated(">"),
    "nested lists": repeated("- ", after="x"),
    "nested emphasis": nested("*a ", "a* "),
    "short table rows": short_rows,
    "a link used often": lambda size: f"[a]: /{'x' * (size // 2)}\n\n" + "[a]" * (size // 6),
    "an address and )": repeated(")", "http://example.com/"),
    "backticks": repeated("`a``b"),
    "dollars": repeated("$a $ "),
    "open environments": repeated("\\begin{a}"),
    "nested braces": nested("{", "}", "$$", "$$"),
    "Hebrew and signs": repeated("! ", "אב "),
}
SECRETS: dict[str, Shape] = ANY | {
    "labels": repeated("password="),
    "many secrets": numbered("DB_PASS=hunter{}xyzQ\n"),
    "BEGIN lines": repeated("-----BEGIN PRIVATE KEY-----\n"),
    "base64 lines": repeated("QUJD" * 16 + "\n"),
    "dotted words": repeated("eyJa.a-"),
    "addresses": repeated("a://b:"),
    "random words": numbered("key Kq7Xw2Lm9Zt4Rb8Nv3Jd{} "),
    "a column of passwords": lambda size: "user,password\n" + numbered("ada,hunter{}\n")(size),
    "headers": repeated('user,password\n"\n\n'),
    "pipes and logins": repeated("echo a | .login(a, "),
}
LINES: dict[str, Shape] = {
    "readings": numbered("sensor {}\nvalue OLD\n"),
    "two lines in turn": repeated("OLD\nb\nb\n"),
    "one line": repeated("OLD "),
}
COMMANDS: dict[str, Shape] = ANY | {
    "a pipeline": repeated("cat a | ", after="wc"),
    "an unfinished pipeline": repeated("a|", after="("),
    "open backticks": repeated("`>a", '"'),
    "substitutions": nested("$(", ")", "echo "),
    "here-documents": repeated("cat <<E\nE\n"),
    "options": repeated(" -a", "git log"),
    "wrappers": repeated("env ", after="ls"),
}
DATA: dict[str, Shape] = ANY | {
    "nested lists": nested("[", "]"),
    "many keys": numbered("k{}: v\n"),
    "aliases": lambda size: "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n},*a{n}]\n" for n in range(size // 30)),
}
