"""Assembles streamed tool calls. Servers leave out or reuse `index` and `id`, so neither is trusted alone."""

import json
from dataclasses import dataclass, field
from typing import Any

from playground.engine.providers.replies import new_call_id


@dataclass
class _Call:
    index: object
    id: str
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    extra: Any = None
    """Gemini's thought signature."""

    @property
    def arguments(self) -> str:
        return "".join(self.pieces)


class CallAssembler:
    def __init__(self) -> None:
        self.calls: list[_Call] = []

    def add(self, delta: dict[str, Any]) -> None:
        function = delta.get("function") or {}
        name, arguments = str(function.get("name") or ""), function.get("arguments")
        piece = arguments if isinstance(arguments, str) else "" if arguments is None else json.dumps(arguments)
        index, call_id = delta.get("index"), str(delta.get("id") or "")
        call = self._continued(index, call_id, name, piece)
        if call is None:
            call = _Call(index, call_id)
            self.calls.append(call)
        call.id = call.id or call_id
        call.extra = delta.get("extra_content") or call.extra
        if name != call.name:
            call.name += name
        if piece.startswith("{") and (call.pieces == ["{}"] or (_is_whole(piece) and call.arguments == piece)):
            call.pieces.clear()  # A placeholder came first, or the whole is repeated at the end.
        if piece and not (piece == "{}" and _is_whole(call.arguments)):
            call.pieces.append(piece)

    def finished(self) -> list[dict[str, Any]]:
        # One server sends the same call under several indexes. Running it twice would be wrong.
        unique = {(c.id or id(c), c.name, c.arguments): c for c in self.calls if c.name or c.arguments}
        return [
            {
                "index": index,
                "id": call.id or new_call_id(),
                "type": "function",
                "function": {"name": call.name or "unnamed", "arguments": _paired(call.arguments)},
                **({"extra_content": call.extra} if call.extra else {}),
            }
            for index, call in enumerate(unique.values())
        ]

    def _continued(self, index: object, call_id: str, name: str, piece: str) -> _Call | None:
        """The call that this delta adds to, or None if it begins one."""
        at_index = [call for call in self.calls if index is None or call.index == index]
        if not at_index:
            # With no name it can't be a new call: the server counts its chunks in `index`.
            is_stray = self.calls and piece and not name and call_id in ("", self.calls[-1].id)
            return self.calls[-1] if is_stray and not _is_whole(self.calls[-1].arguments) else None
        call = next((call for call in reversed(at_index) if call_id and call.id == call_id), at_index[-1])
        if not name or not call.name:
            return call
        if call_id and call.id and call_id != call.id:
            is_midway = name == call.name and piece and not piece.startswith("{")
            return call if is_midway else None
        if not _is_whole(call.arguments):
            return call
        if name == call.name and call_id and (piece in ("", call.arguments) or call.arguments == "{}"):
            return call if piece or index is not None else None
        return None


def _is_whole(arguments: str) -> bool:
    if not arguments.rstrip().endswith("}"):
        return False
    try:
        json.loads(arguments)
    except ValueError:
        return False
    return True


def _paired(text: str) -> str:
    """Rejoin an emoji whose two halves came in different chunks."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
