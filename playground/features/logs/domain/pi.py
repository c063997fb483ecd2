"""Pi's records: a header, then a tree of entries. Version 1 has no ids, and Pi adds them when it opens such a log."""

import re
from dataclasses import dataclass, field

from playground.domain.shapes import Json, object_at, text_at
from playground.domain.states import CallState, TurnStatus
from playground.features.logs.domain.entries import (
    Aside,
    Call,
    Ending,
    Entry,
    Notice,
    Prompt,
    Record,
    Reply,
    Result,
    Thread,
    Title,
    Usage,
    Words,
)
from playground.features.logs.domain.fields import amount, blocks, count, fingerprint, images_in, text_in
from playground.features.logs.domain.messages import COMPACTED, OWN_OUTPUT, pi_message

BOOKKEEPING = frozenset({"model_change", "thinking_level_change", "label", "custom", "context_edit"})
SUMMARIES = {"compaction": COMPACTED, "branch_summary": "A branch of the conversation was left, and summarised."}
_ID_IN_NAME = re.compile(r"_([^_/\\]+)\.jsonl$")
_REFUSED = re.compile(r"Tool execution was blocked|Blocked by |(The )?[Uu]ser.{0,60} (denied|refused|rejected)")
"""An extension that blocks a call gives a reason in its own words."""
_HINT = re.compile(r"[\[.].{0,200} Use offset=\d+ to continue.{0,20}")
_SKIPPED = "Skipped due to queued user message"
_ABORTED = ("Command aborted", "Operation aborted")


def recognises(record: Json) -> bool:
    if record.get("type") == "session":
        return "id" in record and ("cwd" in record or "timestamp" in record)
    return record.get("type") == "message" and "role" in object_at(record, "message")


@dataclass
class PiReader:
    thread: Thread = field(default_factory=Thread)

    def read(self, record: Json) -> list[Record]:
        kind = text_at(record, "type")
        if kind == "session":
            parent = _ID_IN_NAME.search(text_at(record.get("parentSession") or record.get("branchedFrom")))
            forked_from = parent[1] if parent else ""
            self.thread = Thread(text_at(record, "id"), forked_from=forked_from, folder=text_at(record, "cwd"))
            return []
        if kind in BOOKKEEPING:
            return []
        message = object_at(record, "message")
        content = message.get("toolCallId") or message.get("content") or message or record.get("summary") or record
        key = fingerprint((record.get("timestamp"), message.get("timestamp"), content))
        entries = _entries(kind, record, message, key)
        return [Record(key, entries)] if entries else []


def _entries(kind: str, record: Json, message: Json, key: str) -> list[Entry]:
    role, content = text_at(message, "role") if kind == "message" else "", message.get("content")
    if role == "user":
        return pi_message(text_in(content), blocks(content), text_at(record, "parentId"))
    if role == "assistant":
        return _assistant(message, key)
    if role == "toolResult":
        return _without_hint(_result(message)) if message.get("toolName") == "read" else [_result(message)]
    if role == "bashExecution":
        return [Prompt(f"!{text_at(message, 'command')}"), Notice(OWN_OUTPUT, text_at(message, "output"))]
    if role in ("system", "custom", "hookMessage") or kind == "custom_message":
        said = text_in((message or record).get("content"))
        shown = (message or record).get("display") is True
        return [Notice("An extension added a message.", said) if shown else Aside("injected", said or message)]
    if kind in SUMMARIES or kind == "usage":
        paid: list[Entry] = [Reply(key, text_at(record, "model"), _usage(record))] if "usage" in record else []
        return [*paid, Notice(SUMMARIES[kind], text_at(record, "summary"))] if kind in SUMMARIES else paid
    if kind == "session_info":
        return [Title(text_at(record, "name"))]
    return [Aside("unknown", record)]


def _assistant(message: Json, key: str) -> list[Entry]:
    entries: list[Entry] = [Reply(key, text_at(message, "model"), _usage(message))]
    stop = message.get("stopReason")
    for block in blocks(message.get("content")):
        if block.get("type") == "text":
            entries.append(Words("text", text_at(block, "text")))
        elif block.get("type") == "thinking":
            entries.append(Words("reasoning", text_at(block, "thinking")))
        elif block.get("type") == "toolCall":
            entries.append(Call(text_at(block, "id"), text_at(block, "name"), block.get("arguments")))
            if stop in ("aborted", "error"):  # Pi runs no call of a reply that was cut short.
                entries.append(Result(text_at(block, "id"), CallState.CANCELLED, started=False))
        else:
            entries.append(Aside("unknown", block))
    if stop == "aborted":
        entries.append(Ending(TurnStatus.STOPPED))
    elif stop == "error":
        why = text_at(message, "errorMessage")  # It can be one bare word, such as "terminated".
        entries.append(Ending(TurnStatus.FAILED, why and f"The model's request failed: {why}"))
    return entries


def _usage(holder: Json) -> Usage:
    usage = object_at(holder, "usage")
    cached = count(usage.get("cacheRead"))
    read = count(usage.get("input")) + count(usage.get("cacheWrite")) + cached
    return Usage(read, cached, count(usage.get("output")), amount(object_at(usage, "cost").get("total")))


def _result(message: Json) -> Result:
    content = message.get("content")
    output = text_in(content)
    result = Result(text_at(message, "toolCallId"), CallState.SUCCEEDED, output, images=images_in(content))
    if not message.get("isError"):
        return result
    if _REFUSED.match(output) and "Command exited with code" not in output[-40:]:
        result.state, result.started = CallState.DENIED, False
    elif output.startswith(_SKIPPED):
        result.state, result.started = CallState.CANCELLED, False
    else:
        result.state = CallState.CANCELLED if output.rstrip().endswith(_ABORTED) else CallState.FAILED
    return result


def _without_hint(result: Result) -> list[Entry]:
    """Pi tells the model how to read on, which would count as lines of the file."""
    lines, _, hint = (result.text or "").rpartition("\n\n")
    if not _HINT.fullmatch(hint):
        return [result]
    result.text = lines
    return [result, Aside("injected", hint)]
