"""Deeds that a name holds without spelling them as a verb: `get_user_autodelete`, `read_before_deleting`."""

import re

from resolver.english.verbs import VERBS

_DIGITS_AS_LETTERS = bytes.maketrans(b"013457", b"oleast")
_GRAVE = re.compile(
    rb"delet(?!ed|ion|able)|remov(?!ed|a|er)|destr(?:oy(?!ed)|uctive)|purg(?!ed)|eras(?<!\weras)(?:e(?!d)|ing)"
    rb"|wip(?<!swip)(?:e(?!d)|ing)|drop(?:all|db|database|table)|rmrf|side ?effect"
)
_LONGEST_PIECE = 4


def is_disguised(words: list[str]) -> bool:
    """Whether a deed that can't be undone is run into another word, inflected, cut up or spelled with digits."""
    # Short pieces may be one word, cut up. Joining long ones would find "remove" in "store movement".
    text = "".join([word if len(word) <= _LONGEST_PIECE else f" {word} " for word in words if word not in VERBS])
    return bool(_GRAVE.search(text.encode(errors="ignore").translate(_DIGITS_AS_LETTERS)))
