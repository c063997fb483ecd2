"""Claude Code's records. One reply takes several lines, and each repeats its usage."""

import json
import re
from dataclasses import dataclass, field

from playground.domain.shapes import Json, object_at, text_at
from playground.domain.states import CallState, TurnStatus
from playground.features.logs.domain.edits import from_hunks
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
from playground.features.logs.domain.fields import (
    amount,
    blocks,
    count,
    fingerprint,
    images_in,
    parsed,
    remember,
    text_in,
)
from playground.features.logs.domain.messages import COMPACTED, claude_message

_BOOKKEEPING = """
    summary file-history-snapshot file-history-delta queue-operation last-prompt permission-mode mode tag agent-name
    agent-color agent-setting pr-link worktree-state attribution-snapshot content-replacement tools-used cost-state
    atis-latch api-request api-request-shape api-request-blob
"""
BOOKKEEPING = frozenset(_BOOKKEEPING.split())
QUIET_SYSTEM = frozenset(
    {"", "stop_hook_summary", "turn_duration", "away_summary", "microcompact_boundary", "api_error"}
)
TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle"}

_REFUSED = re.compile(
    r"The user doesn't want to|User rejected|(The )?[Uu]ser (denied|refused)|Claude requested permissions? to"
    r"|Permission (to use|for this)\b.{0,2000}\b(denied|rejected)|PreToolUse:\S+ hook|Hook PreToolUse"
    r"|This (Bash )?command (requires approval|contains multiple operations)|\w+ operation blocked by hook"
    r"|[^\n]{1,500} (was blocked\. For security|needs approval\.)",
    re.DOTALL,
)
_INTERRUPTED = re.compile(
    r"(Exit code \d+\n)?\[Request interrupted by user|Interrupted by user|\[Tool (use|call) inter"
)
_NOT_RUN = ("Sibling tool call errored", "Cancelled: parallel tool call")
_TRAILING_REMINDER = "\n<system-reminder>"
_AGENT_ID = re.compile(r"^agentId: (\w+)", re.MULTILINE)


def recognises(record: Json) -> bool:
    kind = text_at(record, "type")
    marked = not record.keys().isdisjoint(("sessionId", "leafUuid", "messageId", "parentUuid", "uuid"))
    return marked and (kind in BOOKKEEPING or (kind in ("user", "assistant") and "message" in record))


@dataclass
class ClaudeReader:
    thread: Thread = field(default_factory=Thread)
    sidechains: Json = field(default_factory=dict)
    """Before 2.0 a subagent wrote into its parent's file, unnamed. For its latest records, the first one's id."""
    titled: bool = False

    def read(self, record: Json) -> list[Record]:
        kind, uuid = text_at(record, "type"), text_at(record, "uuid")
        if kind in BOOKKEEPING:
            return []
        self._place(record, uuid)
        entries = self._entries(kind, record)
        if not entries:
            return []
        return [
            Record(f"{uuid} {record.get('timestamp')}" if uuid else fingerprint((self.thread.key, record)), entries)
        ]

    def _place(self, record: Json, uuid: str) -> None:
        """A resumed or forked log starts with copies, which belong to the session that they name."""
        was = self.thread
        session = text_at(record, "forkedFrom", "sessionId") or text_at(record, "sessionId")
        key = session = session or was.parent or was.key or uuid
        if record.get("isSidechain") is True:
            agent = text_at(record, "agentId")
            if not agent:
                agent = self.sidechains.get(text_at(record, "parentUuid"), uuid)
                remember(self.sidechains, uuid, agent)
            key = f"{session}/{agent}"
        elif not uuid and was.parent == session:
            return
        folder, branch = text_at(record, "cwd") or was.folder, text_at(record, "gitBranch") or was.branch
        if (key, folder, branch) != (was.key, was.folder, was.branch):
            self.thread = Thread(key, session if key != session else "", folder=folder, branch=branch)

    def _entries(self, kind: str, record: Json) -> list[Entry]:
        if kind == "assistant":
            return _assistant(record)
        if kind == "user":
            return self._user(record)
        if kind == "attachment":
            return _attachment(object_at(record, "attachment"))
        if kind == "system":
            return _system(record)
        if kind == "progress":
            agent = text_at(record, "data", "agentId")
            return [Result(text_at(record, "parentToolUseID"), None, subagent=self._subagent(agent))] if agent else []
        if kind in TITLES:
            self.titled |= kind == "custom-title"
            return [] if self.titled and kind == "ai-title" else [Title(text_at(record.get(TITLES[kind])))]
        return [Aside("unknown", record)]

    def _user(self, record: Json) -> list[Entry]:
        content = blocks(object_at(record, "message").get("content"))
        results: list[Entry] = [self._result(each, record) for each in content if each.get("type") == "tool_result"]
        rest = [block for block in content if block.get("type") != "tool_result"]
        if not rest:
            return results or [Aside("unknown", record)]
        if record.get("isCompactSummary"):
            return [Notice(COMPACTED, text_in(rest))]
        if record.get("isMeta") or (self.thread.parent and text_in(rest) == "Warmup"):
            return [*results, Aside("injected", text_in(rest))]
        if text_at(record, "origin", "kind") not in ("", "human") and not self.thread.parent:
            return [*results, Notice("The agent was sent a notification.", text_in(rest))]
        return results + claude_message(rest, follows=text_at(record, "parentUuid"))

    def _result(self, block: Json, record: Json) -> Result:
        content, facts = block.get("content"), object_at(record, "toolUseResult")
        output = text_in(content)
        if not output and content and not images_in(content):
            output = json.dumps(content, ensure_ascii=False)
        if output.rstrip().endswith("</system-reminder>") and _TRAILING_REMINDER in output:
            output = output.rpartition(_TRAILING_REMINDER)[0]
        result = Result(text_at(block, "tool_use_id"), CallState.SUCCEEDED, output, images=images_in(content))
        if block.get("is_error"):
            result.text = output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
            result.state = CallState.FAILED
            if record.get("toolDenialKind") or _REFUSED.match(output):
                result.state, result.started = CallState.DENIED, False
            elif output.startswith(_NOT_RUN):
                result.state, result.started = CallState.CANCELLED, False
        if facts.get("interrupted") is True or _INTERRUPTED.match(output):
            result.state = CallState.CANCELLED
        if "structuredPatch" in facts:
            result.edits = from_hunks(facts)
        named = None if "agentId" in facts else _AGENT_ID.search(output[-600:])
        if agent := named[1] if named else text_at(facts, "agentId"):
            result.subagent = self._subagent(agent)
        return result

    def _subagent(self, agent: str) -> str:
        return f"{self.thread.parent or self.thread.key}/{agent}"


def _assistant(record: Json) -> list[Entry]:
    message = object_at(record, "message")
    model, content = text_at(message, "model"), message.get("content")
    if record.get("isApiErrorMessage"):
        return [Ending(TurnStatus.FAILED, text_in(content))]
    if model == "<synthetic>":
        return [Aside("injected", text_in(content))]
    entries: list[Entry] = [Reply(text_at(message, "id") or text_at(record, "uuid"), model, _usage(record, message))]
    for block in blocks(content):
        kind = text_at(block, "type")
        if kind == "text":
            entries.append(Words("text", text_at(block, "text")))
        elif kind in ("thinking", "redacted_thinking"):
            entries.append(Words("reasoning", text_at(block, "thinking")))
        elif kind.endswith("tool_use"):
            entries.append(Call(text_at(block, "id"), text_at(block, "name"), block.get("input")))
        elif kind.endswith("tool_result"):  # of a tool that the provider ran
            failed = block.get("is_error") or text_at(block, "content", "type").endswith("error")
            state = CallState.FAILED if failed else CallState.SUCCEEDED
            entries.append(Result(text_at(block, "tool_use_id"), state, json.dumps(block.get("content"))))
        else:
            entries.append(Aside("unknown", block))
    return entries


def _usage(record: Json, message: Json) -> Usage | None:
    if not (usage := object_at(message, "usage")):
        return None
    cached = count(usage.get("cache_read_input_tokens"))
    fresh = count(usage.get("input_tokens")) + count(usage.get("cache_creation_input_tokens"))
    return Usage(fresh + cached, cached, count(usage.get("output_tokens")), amount(record.get("costUSD")))


def _attachment(attachment: Json) -> list[Entry]:
    """Nearly all are context for the model. A message typed while the agent worked is one too."""
    if attachment.get("type") == "queued_command":
        content = blocks(attachment.get("prompt"))
        typed = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
        return claude_message(content) if typed else [Notice("The agent was sent a notification.", text_in(content))]
    if attachment.get("hookEvent") == "PreToolUse" and "updatedInput" in (said := text_at(attachment, "stdout")):
        changed = object_at(parsed(said), "hookSpecificOutput", "updatedInput")
        return [Result(text_at(attachment, "toolUseID"), None, command=text_at(changed, "command"))]
    return []


def _system(record: Json) -> list[Entry]:
    subtype, content = text_at(record, "subtype"), text_at(record, "content")
    if subtype == "local_command":
        return [
            each for each in claude_message(blocks(content)) if not isinstance(each, Prompt) or each.text[:1] == "/"
        ]
    if subtype in QUIET_SYSTEM or subtype == "compact_boundary":
        return []
    return [Notice(content)] if subtype == "informational" and content else [Aside("unknown", record)]
