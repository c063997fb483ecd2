"""From a command's text to the simple commands in it.

The grammar is made for editors, and guesses where bash would not: it can take a line break for a space, or miss a
backtick. So every byte between and inside its tokens is checked, and whatever is in doubt makes the script unclear.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from tree_sitter import Node

from resolver.commands.grammar import parse
from resolver.commands.words import Simple, Word, joined

MAX_NESTING = 16
MOST_TOKENS = 30_000
"""Past these the rest of a script is unclear. A here-document is one token, and a repeated command counts once."""

_GROUPS = frozenset(
    {"program", "list", "pipeline", "subshell", "compound_statement", "negated_command", "do_group", "if_statement"}
    | {"elif_clause", "else_clause", "while_statement", "case_statement", "case_item", "variable_assignments"}
)
_UNCLEAR_GROUPS = frozenset({"ERROR", "function_definition", "c_style_for_statement"})
_COMMANDS = frozenset({"command", "declaration_command", "unset_command"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_STATEMENTS = _GROUPS | _UNCLEAR_GROUPS | _COMMANDS | {"redirected_statement", "for_statement", "test_command"}
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_EXPANSIONS = _SUBSTITUTIONS | {"expansion", "arithmetic_expansion"}

_SPACE = re.compile(r"(?:[ \t\n]|\\\n)*+")
_PLAIN = re.compile(r"[\w./:=@%+,^~-]++")
_BARE = re.compile(r"""(?:\\.|[^ \t\n'"`$;&|<>()\\]|\$(?![\w{\[@*#?!$-]))*+""", re.DOTALL)
_ESCAPE = re.compile(r"\\\n|\\(.)", re.DOTALL)
_IN_QUOTES = re.compile(r'\\\n|\\([$`"\\])|`((?:[^`\\]|\\.)*+)`|\$(\w++|[@*#?!$-])|(`|\$(?:\\\n)*+[({\[])', re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_IN_BACKTICKS = re.compile(r"\\([$`\\])")
_VARIABLE = re.compile(r"\$(\w++|[@*#?!$-])|\$\{(\w++)\}")
# Subscripts, offsets and arithmetic on names are left out: bash runs any code that it finds in their values.
_HARMLESS_EXPANSION = re.compile(
    r"""\$\{#?\w++(?:\[[@*\d]\])?(?:(?::?[-+]|[#%/^,])(?:[^`$(){}'"\\]|\$\w)*+|:\d++(?::\d++)?)?\}"""
    r"|\$\(\([\d\s+*/%()-]*\)\)"
)
_EVALUATING_TEST = re.compile(r"\s-(?:eq|ne|lt|le|gt|ge|v)\s")
# With a file for reading put in the place of an output, `>/dev/stdout` would open that file for writing.
_DESCRIPTOR = re.compile(rb"0?<|[1-9]>|[3-9]<")
_DELIMITER = re.compile(r"""'([^'\n]++)'|"([\w .-]++)"|\\([\w.-]++)|([\w.-]++)""")


class Script:
    """`commands` are in the order in which they would start."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.commands: list[Simple] = []
        self.is_unclear = "\0" in text
        self._source = text.encode(errors="replace")
        self._depth = depth
        self._tokens_left = MOST_TOKENS
        self._seen: set[bytes] = set()
        root = parse(self._source) if depth <= MAX_NESTING else None
        if root is None:
            self.is_unclear = True
            return
        self.is_unclear |= root.has_error
        self._space(0, root.start_byte)
        self._space(root.end_byte, len(self._source))
        self._walk([root])

    def _between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _text(self, node: Node) -> str:
        return self._between(node.start_byte, node.end_byte)

    def _space(self, start: int, end: int) -> str:
        gap = self._between(start, end)
        if gap != " " and not _SPACE.fullmatch(gap):
            self.is_unclear = True
        return gap.replace("\\\n", "")

    def _children(self, node: Node) -> list[Node]:
        """Its named children, once it is sure that nothing lies between its tokens."""
        at, children = node.start_byte, node.children
        for child in children:
            if child.start_byte > at:
                self._space(at, child.start_byte)
            at = child.end_byte
        if node.end_byte > at:
            self._space(at, node.end_byte)
        return [child for child in children if child.is_named]

    def _walk(self, nodes: Sequence[Node]) -> None:
        # A stack, as `a && b && ...` nests as deeply as it is long. Each node comes with the redirections after it.
        stack: list[tuple[Node, list[Node]]] = [(node, []) for node in reversed(nodes)]
        while stack and self._may_go_on():
            node, after = stack.pop()
            kind = node.type
            inner: list[Node] = []
            if kind in _COMMANDS:
                inner = self._simple([*node.children, *after]) if after or self._is_new(node) else []
            elif kind in ("redirected_statement", "list", "pipeline", "negated_command"):
                # The grammar hangs a redirection, and the arguments that follow it, on the whole list.
                children = self._children(node)
                body = [child for child in children if child.type not in _REDIRECTS]
                after = [child for child in children if child.type in _REDIRECTS] + after
                if body:
                    stack.append((body.pop(), after))
                    inner = body
                else:
                    inner = self._simple(after)
            else:
                inner = self._compound(node) + (self._simple(after) if after else [])
            stack.extend((child, []) for child in reversed(inner))

    def _may_go_on(self) -> bool:
        self.is_unclear |= self._tokens_left <= 0
        return self._tokens_left > 0

    def _is_new(self, command: Node) -> bool:
        """Only a change of folder does something else the second time."""
        text = self._source[command.start_byte : command.end_byte]
        is_new = text not in self._seen or b"cd" in text or b"pushd" in text
        self._seen.add(text)
        return is_new

    def _compound(self, node: Node) -> list[Node]:
        kind = node.type
        if kind in _GROUPS or kind in _UNCLEAR_GROUPS:
            self.is_unclear |= kind in _UNCLEAR_GROUPS or self._source.startswith(b"((", node.start_byte)
            return self._children(node)
        if kind == "comment":
            before = self._between(max(0, node.start_byte - 3), node.start_byte).removesuffix("\\\n")
            self.is_unclear |= before[-1:] not in " \t\n;&|" or before.endswith("\\\n")
        elif kind == "for_statement":
            name, *rest = self._children(node)
            values = [self._word(child) for child in rest if child.type not in (*_STATEMENTS, "comment")]
            settings = [(self._text(name), value) for value in values or [Word("$@", varies=True, is_wild=True)]]
            self.commands.append(Simple(settings=settings))
            return [child for child in rest if child.type in (*_STATEMENTS, "comment")]
        elif kind == "test_command":
            self._test(node)
        elif kind == "variable_assignment" or kind in _REDIRECTS:
            return self._simple([node])
        else:
            self._word(node)
        return []

    def _test(self, node: Node) -> None:
        text, stack, loose = self._text(node), [node], []
        is_double = text.startswith("[[")
        self.is_unclear |= "\n" in text or bool(_EVALUATING_TEST.search(text) if is_double else "-v" in text.split())
        while stack:
            part = stack.pop()
            if part is node or part.type.endswith("_expression"):
                # Between single brackets these are still the shell's: `[ a > b ]` writes to b.
                operators = "".join(child.type for child in part.children if not child.is_named)
                self.is_unclear |= any(char in operators for char in ("<>" if is_double else "<>|&;("))
                stack.extend(reversed(self._children(part)))
            elif part.type != "test_operator" and (word := self._word(part)).splits and not is_double:
                loose.append(word)
        self.commands.append(Simple([Word("test"), *loose]))

    def _simple(self, nodes: list[Node]) -> list[Node]:
        """Take one command, or one a line where the grammar has joined lines. Returns statements found inside it."""
        tokens, inner, inputs = self._tokens(nodes)
        lines: list[list[tuple[str, list[tuple[Word, bool]]]]] = [[]]
        at, operator = None, ""
        for token in takewhile(lambda _: self._may_go_on(), tokens):
            start, kind = token.start_byte, token.type
            gap = " " if at is None else self._space(at, start)
            if self._source[start : start + 1] == b"\n":
                gap += "\n"
            at = token.end_byte
            if "\n" in gap:
                lines.append([])
                self.is_unclear |= bool(operator)
            if kind in ("file_descriptor", "heredoc_start"):
                self.is_unclear |= kind == "file_descriptor" and not (gap and _DESCRIPTOR.match(self._source, start))
                operator = ""
            elif not token.is_named and ("<" in kind or ">" in kind):
                operator = "" if kind.endswith("&-") else kind
            elif kind == "comment":
                self._compound(token)
            elif kind == "variable_assignment":
                lines[-1].append(("=", self._assignment(token)))
            elif gap or operator or not lines[-1]:
                lines[-1].append((operator, self._pieces(token)))
                operator = ""
            else:
                lines[-1][-1][1].extend(self._pieces(token))
        # With a descriptor or a second input about, a shell's script may come from somewhere else.
        sources = sum("<" in token.type or token.type == "file_descriptor" for token in tokens)
        for line in lines:
            simple = Simple(input=inputs[-1] if inputs and line is lines[-1] and sources == 1 else None)
            for role, pieces in line:
                if role == "=" and not simple.words:
                    simple.settings.append((pieces[0][0].text[:-1], joined(pieces[1:])))
                elif role in ("", "="):
                    # To `sh`, `a &>f b` is two commands.
                    self.is_unclear |= bool(simple.redirects) and simple.redirects[-1][0].startswith("&")
                    simple.words.append(joined(pieces))
                elif role == "<<<":
                    simple.input = joined(pieces) if sources == 1 else None
                else:
                    simple.redirects.append((role, joined(pieces)))
            self.commands.append(simple)
        return inner

    def _tokens(self, nodes: list[Node]) -> tuple[list[Node], list[Node], list[Word]]:
        """A command's tokens with its redirections opened, the statements among them, and its here-documents."""
        tokens, inner, inputs = [], [], []
        stack = nodes[::-1]
        while stack:
            node = stack.pop()
            kind = node.type
            if kind == "heredoc_redirect":
                head = [child for child in node.children if child.type not in ("heredoc_body", "heredoc_end")]
                inputs.append(self._document(node, head))
                stack.extend(child for child in reversed(head) if child.type not in ("&&", "||"))
            elif kind in _REDIRECTS or kind == "command_name":
                stack.extend(reversed(node.children))
            elif kind in _STATEMENTS:
                self.is_unclear |= not inputs
                inner.append(node)
            else:
                tokens.append(node)
        return tokens, inner, inputs

    def _document(self, node: Node, head: list[Node]) -> Word:
        named = {child.type: child for child in node.children}
        opening = _DELIMITER.fullmatch(self._text(named["heredoc_start"])) if "heredoc_start" in named else None
        start, end = self._source.find(b"\n", head[-1].end_byte) + 1, named.get("heredoc_end")
        if not (opening and start and end):
            self.is_unclear = True
            return Word("", varies=True)
        self._space(head[-1].end_byte, start)
        delimiter, is_quoted = opening[opening.lastindex or 0], not opening[4]
        whole = self._between(start, end.end_byte)
        lines = (whole if is_quoted else _ESCAPE.sub(lambda found: found[0] if found[1] else "", whole)).split("\n")
        if "<<-" in named:
            lines = [line.lstrip("\t") for line in lines]
        is_whole_line = self._source[end.end_byte : end.end_byte + 1] in b"\n"
        # The body starts at the first line break, even where the line ends in `|` or `&&`.
        is_one_line = b"\n" not in self._source[head[0].start_byte : head[-1].end_byte]
        self.is_unclear |= lines.pop() != delimiter or delimiter in lines or not (is_whole_line and is_one_line)
        if is_quoted:
            return Word("\n".join(lines))
        body = named["heredoc_body"].named_children if "heredoc_body" in named else []
        return joined(self._interpolated(start, end.start_byte, body))

    def _assignment(self, node: Node) -> list[tuple[Word, bool]]:
        """The name with its sign, then the pieces of the value."""
        name, *value = self._children(node)
        if name.type != "variable_name" or self._source.startswith(b"+", name.end_byte):
            self._unclear(name)
        self.is_unclear |= bool(value) and value[0].start_byte > name.end_byte + 2
        return [(Word(f"{self._text(name)}="), True), *(piece for child in value for piece in self._pieces(child))]

    def _word(self, node: Node) -> Word:
        return joined(self._pieces(node))

    def _pieces(self, node: Node) -> list[tuple[Word, bool]]:
        self._tokens_left -= 1
        if not self._may_go_on():
            return [(Word("", varies=True, is_wild=True), False)]
        kind, text = node.type, self._text(node).lstrip("\n")
        if _PLAIN.fullmatch(text):
            return [(Word(text), False)]
        if kind == "raw_string":
            return [(Word(text[1:-1]), True)]
        if kind == "ansi_c_string":
            self.is_unclear |= "'" in text[2:-1] or "\\" in _ESCAPE.sub("", text[2:-1])
            return [(Word(text[2:-1], varies=True, is_wild=not re.match(r"\w|\\[nrt]", text[2:])), True)]
        if kind == "string":
            return self._interpolated(node.start_byte + 1, node.end_byte - 1, node.named_children, in_string=True)
        if kind == "concatenation":
            parts = node.children[: self._tokens_left]
            self.is_unclear |= sum(part.end_byte - part.start_byte for part in parts) != node.end_byte - node.start_byte
            return [piece for part in parts for piece in self._pieces(part)]
        if kind in _EXPANSIONS or kind == "simple_expansion":
            return [(self._expansion(node), False)]
        self._tokens_left -= text.count("\\")  # Each escape makes a piece of its own.
        if (node.child_count and kind != "brace_expression") or self._tokens_left < 0 or not _BARE.fullmatch(text):
            return [(self._unclear(node), False)]
        # A lone `$` may belong to the token after it: `$"..."`, or `$\` and a bracket on the next line.
        self.is_unclear |= text.endswith("$") and self._source[node.end_byte : node.end_byte + 1] not in b" \t\n;|)"
        parts_of_text = _ESCAPE.split(text)
        return [(Word(part), bool(index % 2)) for index, part in enumerate(parts_of_text) if part]

    def _interpolated(self, at: int, end: int, nodes: list[Node], in_string: bool = False) -> list[tuple[Word, bool]]:
        """Text in double quotes or in a here-document, where only expansions are special."""
        pieces: list[Word] = []
        for node in [*(node for node in nodes if node.type in _EXPANSIONS), None]:
            # The grammar counts the spaces before an expansion as part of it.
            stop = node.end_byte - len(self._source[node.start_byte : node.end_byte].lstrip()) if node else end
            text, done = self._between(at, stop), 0
            self.is_unclear |= in_string and '"' in _ESCAPE.sub("", text)
            for found in _IN_QUOTES.finditer(text):
                pieces.append(Word(text[done : found.start()] + (found[1] or "")))
                done = found.end()
                if found[3]:
                    pieces.append(Word(found[0], varies=True, variables=(found[3],)))
                elif found[2] is not None or found[4]:
                    self.is_unclear |= bool(found[4])
                    self._read(_IN_BACKTICKS.sub(r"\1", found[2] or ""))
                    pieces.append(Word(found[0], varies=True, is_wild=True))
            pieces.append(Word(text[done:]))
            if node:
                pieces.append(self._expansion(node))
                at = node.end_byte
        # `"$@"` and `"${list[@]}"` make several words in spite of their quotes.
        return [(piece, not (piece.varies and "@" in piece.text[:40] and "(" not in piece.text)) for piece in pieces]

    def _expansion(self, node: Node) -> Word:
        text = self._text(node).lstrip()
        if variable := _VARIABLE.fullmatch(text):
            return Word(text, varies=True, variables=(variable[1] or variable[2],))
        if ticked := _BACKTICKS.fullmatch(text):
            self._read(_IN_BACKTICKS.sub(r"\1", ticked[1]))
        elif node.type in _SUBSTITUTIONS:
            self.is_unclear |= text.startswith(("`", "$`", "$(("))
            self._nested([child for child in node.children if child.is_named], around=node)
        elif not _HARMLESS_EXPANSION.fullmatch(text):
            return self._unclear(node)
        is_pipe = node.type == "process_substitution"
        return Word(text, varies=True, is_wild=not is_pipe, is_pipe=is_pipe)

    def _unclear(self, node: Node) -> Word:
        """Give up on a construct, but still find the commands in it."""
        self.is_unclear = True
        self._nested(node.named_children)
        if not node.child_count:
            for ticked in _BACKTICKS.finditer(self._text(node)):
                self._read(ticked[1])
        return Word(self._text(node), varies=True, is_wild=True)

    def _nested(self, nodes: list[Node], around: Node | None = None) -> None:
        if self._depth >= MAX_NESTING:
            self.is_unclear = True
            return
        if around:
            self._children(around)
        self._depth += 1
        self._walk(nodes)
        self._depth -= 1

    def _read(self, text: str) -> None:
        if text and self._may_go_on():
            inner = Script(text, self._depth + 1)
            self._tokens_left -= MOST_TOKENS - inner._tokens_left
            self.commands += inner.commands
            self.is_unclear |= inner.is_unclear
