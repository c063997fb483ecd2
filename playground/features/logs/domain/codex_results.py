"""How a Codex call ended. An output has no error flag, so that is in its wording, or in an event beside it."""

import json
import re
from typing import Any

from playground.domain.shapes import Json, object_at, text_at
from playground.domain.states import CallState
from playground.features.logs.domain.edits import from_changes
from playground.features.logs.domain.entries import Call, Result
from playground.features.logs.domain.fields import images_in, parsed, text_in

COMMANDS = ("exec_command_end", "CommandExecution")
PATCHES = ("patch_apply_end", "FileChange")
APP_CALLS = ("mcp_tool_call_end", "McpToolCall")
ENDS = (*COMMANDS, *PATCHES, *APP_CALLS, "Extension", "dynamic_tool_call_response", "collab_agent_spawn_end")

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process |Original token count|Total output lines|Script )[^\n]*\n)+Output:\n?"
)
_EXIT = re.compile(r"(?:Exit code:|exited with code) (-?\d+)")
_RUNNING = re.compile(r"running with (?:session|cell) ID (\S+)")
_REFUSED = re.compile(
    r"[^\n]{0,300}?(rejected by user|rejected: |Rejected\(|rejected due to|blocked by (PreToolUse|policy)"
    r"|user (rejected|cancelled) MCP|approval policy is)"
)
_ABORTED = re.compile(r"(Wall time: [^\n]*\n)?aborted( by user|$)")
_FAILED = re.compile(
    r"(\w+ (verification )?failed\b|failed (to|in sandbox)|unable to|unsupported (custom tool )?call|execution error"
    r"|tool call (error|failed)|command timed out|err(or)?: |invalid |\w+ is (unavailable|not allowed))",
    re.IGNORECASE,
)
_STATES = {"completed": CallState.SUCCEEDED, "failed": CallState.FAILED, "declined": CallState.DENIED}


def result_of_output(call_id: str, output: Any) -> tuple[Result, str | None]:
    """Also the id of a process that is still running: "" if it has exited, and None if this tells of no process."""
    facts = object_at(output)
    said = text_in(output) or text_in(facts.get("content"))
    facts = facts or (object_at(parsed(said)) if said.startswith("{") else {})
    result = Result(call_id, CallState.SUCCEEDED, said, images=images_in(output))
    if "output" in facts and "exit_code" in (metadata := object_at(facts, "metadata")):
        result.text, result.state = (
            text_at(facts["output"]),
            CallState.FAILED if metadata["exit_code"] else result.state,
        )
        return result, ""
    if header := _HEADER.match(said):
        code, running = _EXIT.search(header[0]), _RUNNING.search(header[0])
        result.text = said[header.end() :]
        if running:
            result.state = CallState.UNKNOWN
        elif code and code[1] != "0":
            result.state, result.text = CallState.FAILED, f"Exit code {code[1]}\n{result.text}"
        elif "Script failed" in header[0]:
            result.state = CallState.FAILED
        elif "Script terminated" in header[0]:
            result.state = CallState.CANCELLED
        return result, running[1] if running else ""
    if _ABORTED.match(said):
        result.state = CallState.CANCELLED
    elif not facts and _REFUSED.match(said):
        result.state, result.started = CallState.DENIED, False
    elif _FAILED.match(said) or facts.get("success") is False or facts.get("isError") is True:
        result.state = CallState.FAILED
    result.subagent = text_at(facts, "agent_id") or None
    return result, None


def result_of_end(event: Json) -> Result:
    call_id, answer = text_at(event.get("call_id") or event.get("id")), object_at(event, "result")
    answer = object_at(answer, "Ok") or answer
    state = _STATES.get(text_at(event, "status"), CallState.SUCCEEDED)
    failed = event.get("exit_code") or event.get("success") is False or "Err" in answer or answer.get("isError")
    if failed and state != CallState.DENIED:
        state = CallState.FAILED
    said = text_at(event, "aggregated_output") or text_at(event, "stdout") + text_at(event, "stderr")
    said = said or text_in(answer.get("content")) or text_at(answer, "Err") or (json.dumps(answer) if answer else "")
    said = said or (json.dumps(event["results"], ensure_ascii=False) if event.get("results") else "")
    argv = event.get("command")
    is_script = isinstance(argv, list) and len(argv) == 3 and argv[1] in ("-lc", "-c")
    return Result(
        call_id,
        state,
        said,
        started=state != CallState.DENIED,
        edits=from_changes(object_at(event, "changes")) or None,
        subagent=text_at(event, "new_thread_id") or None,
        command=text_at(event["command"][2]) if is_script else None,
    )


def call_of_end(call_id: str, kind: str, event: Json) -> Call | None:
    if kind in COMMANDS:
        return Call(call_id, "exec_command", {"command": event.get("command")})
    if kind in PATCHES:
        files = [{"path": path} for path in object_at(event, "changes")]
        return Call(call_id, "apply_patch", files[0] if len(files) == 1 else {"files": files})
    if kind in APP_CALLS:
        called = object_at(event, "invocation") or event
        return Call(call_id, f"mcp__{text_at(called, 'server')}__{text_at(called, 'tool')}", called.get("arguments"))
    if kind == "Extension" and (action := object_at(event, "action")):
        return Call(call_id, "web_search" if action.get("type") == "search" else "web_fetch", action)
    return None
