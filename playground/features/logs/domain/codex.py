"""Codex's records. It writes most things twice, as an item for the model and as an event for its screen."""

import json
from dataclasses import dataclass, field, replace

from playground.domain.shapes import Json, object_at, text_at
from playground.domain.states import CallState, TurnStatus
from playground.features.logs.domain.codex_results import ENDS, call_of_end, result_of_end, result_of_output
from playground.features.logs.domain.entries import (
    Aside,
    Call,
    Ending,
    Entry,
    Notice,
    Record,
    Reply,
    Result,
    Rollback,
    Thread,
    Title,
    Usage,
    Words,
)
from playground.features.logs.domain.fields import blocks, count, fingerprint, parsed, remember, text_in
from playground.features.logs.domain.messages import (
    COMPACTED,
    OWN_OUTPUT,
    is_from_codex,
    prompt_with_files,
    without_editor_context,
)

WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_BOOKKEEPING = """
    world_state token_usage_record inter_agent_communication_metadata ghost_snapshot compaction task_started
    turn_started agent_reasoning agent_reasoning_raw_content context_compacted thread_settings_applied web_search_end
    thread_goal_updated sub_agent_activity image_generation_end view_image_tool_call guardian_assessment
    dynamic_tool_call_request collab_waiting_end collab_close_end collab_resume_end collab_agent_interaction_end
    exited_review_mode injected_message UserMessage AgentMessage Reasoning WebSearch ImageView ImageGeneration
    ContextCompaction additional_tools
"""
BOOKKEEPING = frozenset(_BOOKKEEPING.split())
CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output")
HOSTED = {"web_search_call": "web_search", "image_generation_call": "image_generation"}
"""The provider runs these, so one record is the call and its result."""


def recognises(record: Json) -> bool:
    return (record.get("type") in WRAPPERS and "payload" in record) or _is_bare_header(record)


def _is_bare_header(record: Json) -> bool:
    """Until September 2025 the header and the items had no wrapper."""
    return "type" not in record and record.keys() >= {"id", "timestamp", "instructions"}


@dataclass
class CodexReader:
    thread: Thread = field(default_factory=Thread)
    model: str = ""
    turn: str = ""
    """A digest of the prompts so far. A fork gives its copies new times, so only their content tells them."""
    repeats: Json = field(default_factory=dict)
    awaits_twin: str = ""
    """Which of a prompt's two records is still to come."""
    step: str = ""
    totals: str = ""
    calls: Json = field(default_factory=dict)
    """For each recent call, the state that an event gave it, or ""."""
    processes: Json = field(default_factory=dict)
    """The call behind each command that outlived its first answer."""
    polls: Json = field(default_factory=dict)
    """The process that a `write_stdin` call went to."""

    def read(self, record: Json) -> list[Record]:
        wrapper, item = text_at(record, "type"), object_at(record, "payload") or record
        if wrapper == "session_meta" or _is_bare_header(record):
            self._header(item)
            return []
        if wrapper == "turn_context":
            self.model = text_at(item, "model") or self.model
            return []
        if item.get("type") == "item_completed":
            item = object_at(item, "item")
        kind = text_at(item, "type") or wrapper
        if kind in BOOKKEEPING or "record_type" in record or (wrapper, kind) == ("event_msg", "agent_message"):
            return []
        if kind in CALLS:
            return self._call(kind, item)
        if kind in OUTPUTS:
            return self._output(item)
        if kind in ENDS:
            return self._end(kind, item)
        if kind == "token_count":
            return self._usage(object_at(item, "info"))
        if kind == "user_message" or (kind == "message" and item.get("role") == "user"):
            return self._prompt(kind, item)
        entries = self._said(kind, item) or _happened(kind, item, record)
        return [self._keyed(item, entries)] if entries else []

    def _header(self, header: Json) -> None:
        if self.thread.key:
            return  # A fork also holds its original's header.
        spawn = object_at(header, "source", "subagent", "thread_spawn")
        self.thread = Thread(
            text_at(header, "id"),
            parent=text_at(spawn, "parent_thread_id") or text_at(header, "parent_thread_id"),
            forked_from=text_at(header, "forked_from_id"),
            folder=text_at(header, "cwd"),
            branch=text_at(header, "git", "branch"),
        )

    def _keyed(self, content: object, entries: list[Entry]) -> Record:
        mark = fingerprint(content)
        remember(self.repeats, mark, self.repeats.get(mark, 0) + 1)
        return Record(f"{self.turn} {mark} {self.repeats[mark]}", entries)

    def _reply(self, usage: Usage | None = None) -> Reply:
        self.step, self.awaits_twin = self.step or f"{self.turn} {self.totals}", ""
        return Reply(self.step, self.model, usage)

    def _prompt(self, kind: str, item: Json) -> list[Record]:
        content = blocks(item.get("content") or item.get("message"))
        kinds = object_at(item, "internal_chat_message_metadata_passthrough").get("content_item_kinds")
        kinds = kinds if isinstance(kinds, list) and len(kinds) == len(content) else ["unknown"] * len(content)
        typed, others = [], []
        for block, author in zip(content, map(text_at, kinds), strict=True):
            said = text_at(block, "text")
            guessed = author == "unknown" and kind == "message" and is_from_codex(said)
            if said.startswith("<user_shell_command>"):
                others += _own_command(said)
            elif guessed or not author.startswith(("user.", "unknown")):
                others.append(Aside("injected", said))
                self._find_folder(said)
            elif said:
                typed.append(said)
        records = [self._keyed(item, others)] if others else []
        prompt = prompt_with_files(said := without_editor_context("\n\n".join(typed)), content)
        if prompt and self.awaits_twin == kind:
            self.awaits_twin = ""
        elif prompt:
            self.awaits_twin = "message" if kind == "user_message" else "user_message"
            self.turn, self.repeats, self.step = fingerprint((self.turn, said)), {}, ""
            records.append(Record(self.turn, prompt))
        return records

    def _find_folder(self, context: str) -> None:
        if not self.thread.folder and "<cwd>" in context:
            self.thread = replace(self.thread, folder=context.partition("<cwd>")[2].partition("</cwd>")[0])

    def _said(self, kind: str, item: Json) -> list[Entry]:
        if kind == "message" and item.get("role") == "assistant":
            return [self._reply(), Words("text", text_in(item.get("content")))]
        if kind == "reasoning":
            thoughts = blocks(item.get("summary") or item.get("content"))
            return [self._reply(), Words("reasoning", "\n\n".join(text_at(each, "text") for each in thoughts))]
        if kind in HOSTED:
            given = object_at(item, "action") or {"prompt": item.get("revised_prompt")}
            name = "web_fetch" if given.get("type") in ("open_page", "find_in_page") else HOSTED[kind]
            ended = {"completed": CallState.SUCCEEDED, "failed": CallState.FAILED}.get(text_at(item, "status"))
            images = [{"media_type": "image/png", "data": data}] if (data := text_at(item, "result")) else []
            state = CallState.SUCCEEDED if images else ended
            return [self._reply(), Call(kind, name, given), Result(kind, state, images=images)]
        return []

    def _call(self, kind: str, item: Json) -> list[Record]:
        call_id = text_at(item.get("call_id") or item.get("id"))
        name, space = text_at(item, "name") or kind.removesuffix("_call"), text_at(item, "namespace")
        given: Json | str = next(
            (item[key] for key in ("arguments", "input", "action") if item.get(key) is not None), {}
        )
        if isinstance(given, str) and isinstance(decoded := parsed(given), dict):
            given = decoded
        if name == "write_stdin":
            remember(self.polls, call_id, str(object_at(given).get("session_id")))
        remember(self.calls, call_id, "")
        name = f"{space.removesuffix('__')}__{name.lstrip('_')}" if space.startswith("mcp__") else name
        return [self._keyed(("call", call_id), [self._reply(), Call(call_id, name, given)])]

    def _output(self, item: Json) -> list[Record]:
        call_id = text_at(item, "call_id")
        output = json.dumps(item["tools"], ensure_ascii=False) if "tools" in item else item.get("output")
        result, process = result_of_output(call_id, output)
        results: list[Entry] = [result]
        if polled := self.polls.pop(call_id, None):
            # It tells how the command ended, which is that command's result and not its own.
            if result.state in (CallState.SUCCEEDED, CallState.FAILED) and process == "" and polled in self.processes:
                results.append(Result(self.processes.pop(polled), result.state))
            if process is not None:
                result.state = CallState.SUCCEEDED
        elif process:
            remember(self.processes, process, call_id)
        if (told := self.calls.get(call_id)) and result.state not in (CallState.DENIED, CallState.CANCELLED):
            result.state, result.started = CallState(told), told != CallState.DENIED
        return [self._keyed(("output", call_id), results)]

    def _end(self, kind: str, item: Json) -> list[Record]:
        result = result_of_end(item)
        if item.get("source") == "user_shell":
            return []
        records = []
        if result.id in self.calls:
            result.text = result.text if result.id in self.processes.values() else None
        elif call := call_of_end(result.id, kind, item):  # A script made it, so the model's items don't have it.
            records.append(self._keyed(("call", result.id), [call]))
        remember(self.calls, result.id, result.state or "")
        return [*records, self._keyed(("end", result.id), [result])]

    def _usage(self, info: Json) -> list[Record]:
        """The count is sent again whenever the rate limits change, with the same totals."""
        last, totals = object_at(info, "last_token_usage"), fingerprint(info.get("total_token_usage") or info)
        tokens = [count(last.get(name)) for name in ("input_tokens", "cached_input_tokens", "output_tokens")]
        if totals == self.totals or not any(tokens):
            return []
        window = count(info.get("model_context_window")) or None
        twin, reply = self.awaits_twin, self._reply(Usage(tokens[0], tokens[1], tokens[2], context_window=window))
        self.step, self.totals, self.awaits_twin = "", totals, twin
        return [Record(f"{self.turn} {totals}", [reply])]


def _happened(kind: str, item: Json, record: Json) -> list[Entry]:
    match kind:
        case "message":
            return [Aside("injected", text_in(item.get("content")))]
        case "agent_message":
            return [Notice("Another agent sent a message.", text_in(item.get("content")))]
        case "Plan":
            return [Words("plan", text_at(item, "text"))]
        case "compacted":
            return [Notice(COMPACTED, text_at(item, "message"))]
        case "turn_aborted":
            return [Ending(TurnStatus.STOPPED)]
        case "error":
            return [Ending(TurnStatus.FAILED, text_at(item, "message"))]
        case "task_complete" | "turn_complete":
            error = text_at(item, "error", "message")
            return [Ending(TurnStatus.FAILED, error)] if error else []
        case "thread_rolled_back":
            return [Rollback(count(item.get("num_turns")))]
        case "thread_name_updated":
            return [Title(text_at(item, "thread_name"))]
        case "entered_review_mode":
            return [Notice(f"A review began: {text_at(item, 'user_facing_hint') or 'the current changes'}")]
        case "undo_completed":
            return [Notice("The last changes were undone." if item.get("success") else "An undo failed.")]
    return [Aside("unknown", record)]


def _own_command(said: str) -> list[Entry]:
    command, _, result = said.partition("<command>")[2].partition("</command>")
    output = result.partition("<result>")[2].rpartition("</result>")[0]
    return [*prompt_with_files(f"!{command.strip()}", []), Notice(OWN_OUTPUT, output.strip())]
