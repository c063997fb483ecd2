"""Turns the user's answer into the call's result."""

import json
from typing import Any

from playground.domain.tools import Question, ToolResult


def settle(question: Question, action: str, content: Any) -> tuple[dict[str, Any], ToolResult]:
    """The answer to store, and what the model is told."""
    answer = {"action": action} | ({"content": content} if action == "accept" else {})
    return answer, ToolResult(json.dumps(answer, ensure_ascii=False))
