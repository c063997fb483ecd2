"""What the model is told about each file tool, caps included."""

from playground.domain.tools import BUILTIN, Effect, Schema, ToolSpec, flag, integer, record, string
from playground.engine.files.changes import MAX_BYTES
from playground.engine.files.job import MAX_CHARACTERS, SECONDS
from playground.engine.files.reading import MAX_LINES
from playground.engine.files.searching import BLOCK, MAX_ENTRIES, MAX_LINE, MAX_MATCHES
from playground.engine.files.walking import MAX_DEPTH, SKIPPED
from playground.engine.files.writing import MAX_REPLACEMENTS


def _spec(name: str, effect: Effect, description: str, required: Schema, **optional: Schema) -> ToolSpec:
    return ToolSpec(BUILTIN, name, description, record(required, optional), effect)


_FILE = string("The file's path, relative to the workspace.", minLength=1)
_FOLDER = string("A folder, relative to the workspace. Default: the workspace itself.")
_OFFSET = integer("The number of the first result to give. Default 1.", minimum=1)
_SIZE = f"{MAX_CHARACTERS:,} characters"
_WALK = (
    f"It follows no symlink to a folder, goes {MAX_DEPTH} folders deep, and stops after {SECONDS} seconds. It skips "
    f"what .gitignore lists, and {', '.join(SKIPPED)}, unless you give one as `path`."
)
_IGNORED = flag("Look also at what .gitignore lists.")
_ENCODING = string("A Python codec's name, such as cp1251. Default: it is detected.", maxLength=100)

SPECS = {
    spec.name: spec
    for spec in (
        _spec(
            "read",
            Effect.READ,
            "Read a text file, a PDF's text or an image (PNG, JPEG, GIF, WebP) in the workspace. You get lines as they "
            f"are, without line numbers. One call gives at most {MAX_LINES:,} lines and {_SIZE}; a last line in square "
            "brackets then gives the `offset` (and `column`, within a very long line) for the rest. Another such line "
            "names an encoding that isn't UTF-8. For a file that usually holds secrets, the user is asked.",
            {"path": _FILE},
            offset=integer("The first line to read. Default 1.", minimum=1),
            limit=integer(f"How many lines to read. Default and most: {MAX_LINES}.", minimum=1),
            column=integer("The character of that first line to start at. Default 1.", minimum=1),
            encoding=_ENCODING,
        ),
        _spec(
            "ls",
            Effect.READ,
            "List a folder in the workspace, one name a line, dot files included. A folder ends in / and a symlink "
            f"in @. One call gives at most {MAX_ENTRIES:,} names and {_SIZE}; use `offset` for the rest. "
            "To look in subfolders too, use glob.",
            {},
            path=_FOLDER,
            offset=_OFFSET,
        ),
        _spec(
            "glob",
            Effect.READ,
            f"Find files and folders in the workspace by name, one path a line. {_WALK} One call gives at most "
            f"{MAX_ENTRIES:,} paths and {_SIZE}; use `offset` for the rest.",
            {
                "pattern": string(
                    "Such as **/*.py or src/*.{js,ts}. Only ** crosses folders.", minLength=1, maxLength=1000
                )
            },
            path=_FOLDER,
            include_ignored=_IGNORED,
            offset=_OFFSET,
        ),
        _spec(
            "grep",
            Effect.READ,
            "Search the text files in the workspace line by line, and get path:line number:text for each line that "
            f"matches. Binary files and those that usually hold secrets are only named. {_WALK} "
            f"One call gives at most {MAX_MATCHES} matches and {_SIZE}; "
            f"use `offset` for the rest. You get {MAX_LINE} characters of a long line; use read for the rest. A line "
            f"of over {BLOCK:,} characters is searched in pieces.",
            {"pattern": string("A regular expression, in Python's syntax.", minLength=1, maxLength=10_000)},
            path=string("A file or folder, relative to the workspace. Default: the whole workspace."),
            glob=string("Search only the files that match this, such as *.py or src/**/*.{js,ts}.", maxLength=1000),
            ignore_case=flag("Match both upper and lower case."),
            literal=flag("Take the pattern as plain text."),
            include_ignored=_IGNORED,
            encoding=_ENCODING,
            offset=_OFFSET,
        ),
        _spec(
            "write",
            Effect.WRITE,
            "Create a text file in the workspace, with any missing folders, or replace the whole of one. A new file "
            "is UTF-8; a replaced one keeps its encoding and line ends. Read all of a file before you replace it. To "
            f"change a part of one, use edit. The content may be {MAX_BYTES:,} bytes long.",
            {"path": _FILE, "content": string("The file's whole text.")},
            exact=flag("Write UTF-8 with the line ends given, whatever the replaced file had."),
            encoding=string("The Python codec to save it in, such as cp1251 or utf-8.", maxLength=100),
        ),
        _spec(
            "edit",
            Effect.WRITE,
            "Replace a piece of text in a file in the workspace. `old_text` must be in the file exactly once, with "
            "the same spaces and indentation, so read the file first. The file keeps its encoding and line ends. "
            f"For a file over {MAX_BYTES:,} bytes or more than {MAX_REPLACEMENTS:,} replacements, use bash.",
            {"path": _FILE, "old_text": string("The text to replace."), "new_text": string("The text to put there.")},
            replace_all=flag("Replace `old_text` everywhere in the file."),
            encoding=_ENCODING,
        ),
    )
}
