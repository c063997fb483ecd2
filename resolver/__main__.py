"""`python -m resolver`: a name or a JSON object a line in, a JSON object a line out."""

import codecs
import io
import json
import sys

from resolver import Description, describe

TEXT_KEYS = ("name", "app_name", "title", "root")


def describe_line(line: str) -> Description:
    if line.startswith(("[", "]", "}", '"', "```", "//", "# ")):
        raise ValueError("a line must be a tool's name or one whole JSON object, with no list, fence or comment")
    if not line.startswith("{"):
        return describe(line)
    try:
        call = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not one whole JSON object, at column {error.colno}: {error.msg}") from None
    if call.get("name") is None:
        raise ValueError('the object has no "name"')
    for key in TEXT_KEYS:
        if not isinstance(call.get(key), str | None):
            raise ValueError(f'"{key}" must be a string')
    return describe(input=call.get("input"), output=call.get("output"), **{key: call.get(key) for key in TEXT_KEYS})


def standard_input() -> io.TextIOWrapper:
    """UTF-8 whatever the locale, or the UTF-16 that Windows PowerShell saves."""
    stream = io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    is_utf_16 = stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return io.TextIOWrapper(stream, "utf-16" if is_utf_16 else "utf-8", "replace")


def main() -> int:
    status = 0
    for number, raw in enumerate(standard_input(), 1):
        line = raw.strip().removeprefix("\ufeff")
        if not line:
            continue
        try:
            answer = describe_line(line)._asdict()
        except (ValueError, RecursionError) as error:
            # A bad line still gets a line, so that the answers stay in step with the questions.
            print(f"line {number}: {error}", file=sys.stderr)
            answer, status = {"error": str(error)}, 1
        print(json.dumps(answer), flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
