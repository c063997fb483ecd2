"""What the scripted model says. Every product gets the same."""

import random
import re

REPLY_TOKENS = 2_000
REPLY_RATE = 200
LAST_WORD = "Finis."
WORDS = re.findall(
    r"\w+",
    "the a server request cache index query result page worker reads writes keeps returns each before after "
    "when because slow fast large small first last session record changes order value and of to in with",
)
CALLS = [("ls", {"path": "."}), ("read", {"path": "notes.txt"}), ("glob", {"pattern": "*.txt"})]
NOTES = "Ship the login fix.\nReview the cache.\nAnswer the report about slow pages.\n"
OUTPUTS = ["notes.txt", NOTES, "notes.txt"]
SHORT_REPLY = "I read `notes.txt`. It has **three** items:\n\n- the login fix\n- the cache\n- the report on slow pages"


def reply_tokens() -> list[str]:
    """Headings, paragraphs, lists, code and tables, a word to a token."""
    chance = random.Random(1)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    text = ""
    for number in range(1, 20):
        code = "".join(f"    {words(1)}_{line} = load({line}, name='{words(1)}') + 1\n" for line in range(6))
        blocks = [
            f"## {number}. {words(3).capitalize()}",
            f"{words(25).capitalize()} **{words(2)}** {words(20)} `{words(1)}()` {words(15)}.",
            "\n".join(f"- {words(9)}" for _ in range(4)),
            f"```python\ndef step_{number}(rows):\n{code}    return rows\n```",
            "| Name | Count | Note |\n|---|---|---|\n"
            + "\n".join(f"| {words(1)} | {n} | {words(3)} |" for n in range(3)),
        ]
        text += "\n\n".join(blocks) + "\n\n"
    return [*re.findall(r"\s*\S+", text)[: REPLY_TOKENS - 1], f"\n\n{LAST_WORD}"]
