"""The words after the verb."""


def phrase_of(words: list[str], app: str) -> tuple[str, str]:
    words = [word for word in words if word not in ("a", "an")]
    if not words or words[0] in ("the", "this"):
        return " ".join(words), app
    lead = [words.pop(0)] if words[0] == "to" and words[1:] else []
    chip = app if app.lower().endswith(words[0]) else ""
    text = " ".join([app, *words] if app and not chip else words)
    article = [] if text.endswith("s") else ["an" if text[0].lower() in "aeio" else "a"]
    return " ".join([*lead, *article, text]), chip
