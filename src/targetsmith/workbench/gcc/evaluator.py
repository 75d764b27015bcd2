"""Evaluate a port's C as GCC would with no option given.

What the command line sets, such as `TARGET_64BIT`, is taken as 0 and remembered. Any other name
without a definition makes the value unknown: a register's number is never guessed.
"""

import re
from typing import Final

from targetsmith.support.errors import Place
from targetsmith.target.reader.cpp.terms import Term, Terms
from targetsmith.workbench.gcc.syntax import Definition, Node, Unreadable

MAX_DEPTH: Final = 300
MAX_STEPS: Final = 100_000
"""Of one evaluation."""

_FLAG: Final = re.compile(r"(TARGET|OPTION|MASK|HAVE|ISA|TUNE)_\w+|[a-z]\w*")
_NUMBER: Final = re.compile(r"(0x[0-9a-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,19})([ul]*)")
_WIDTHS: Final = {
    "char": 8, "short": 16, "long": 64, "size_t": 64, "uint64_t": 64, "HOST_WIDE_INT": 64,
}  # fmt: skip


class Evaluator:
    def __init__(self, definitions: dict[str, Definition]) -> None:
        self.assumed: dict[str, None] = {}
        """The flags that were taken as 0."""
        self._definitions = definitions
        self._terms = Terms(Place(""))
        self._locals: dict[str, Term] = {}
        self._depth = 0
        self._steps = 0

    def integer(self, node: Node, **variables: int) -> int:
        self._start(variables)
        return self._number(node)

    def string(self, node: Node) -> str:
        self._start({})
        found = self._aggregate(node)
        if found.kind != "string":
            raise Unreadable("expected a string", node.token)
        return found.text

    def source(self, node: Node, **variables: int) -> Node:
        """The expression, in a table, a choice or a function, that gives this one its value."""
        self._start(variables)
        return self._chosen(node)

    def table(self, node: Node) -> Node:
        """The initializer that an expression names."""
        self._start({})
        return self._aggregate(node)

    def outcomes(self, node: Node) -> list[Node]:
        """What a choice may give under any options."""
        if node.kind != "?":
            return [node]
        condition, then, otherwise = node.children
        assumed, self.assumed = self.assumed, {}
        try:
            holds = bool(self.integer(condition))
            branches = [then, otherwise] if self.assumed else [then if holds else otherwise]
        except Unreadable:
            branches = [then, otherwise]
        self.assumed = assumed
        return [outcome for branch in branches for outcome in self.outcomes(branch)]

    def _start(self, variables: dict[str, int]) -> None:
        self._locals = {name: self._terms.number(value) for name, value in variables.items()}
        self._depth = self._steps = 0

    def _descend(self, node: Node) -> None:
        self._depth += 1
        self._steps += 1
        if self._depth > MAX_DEPTH or self._steps > MAX_STEPS:
            raise Unreadable("this is too long to evaluate, or defined by itself", node.token)

    def _number(self, node: Node) -> int:
        return self._terms.constant(self._term(node)) or 0

    def _term(self, node: Node) -> Term:
        self._descend(node)
        outer = self._locals
        term = self._operation(self._chosen(node))
        self._locals = outer
        self._depth -= 1
        return term

    def _operation(self, node: Node) -> Term:
        terms, kind, children = self._terms, node.kind, node.children
        if kind == "number":
            return self._literal(node)
        if kind == "name":
            return self._named(node)
        if kind == "cast":
            words = node.text.split()
            bits = max([_WIDTHS.get(word, 0) for word in words]) or 32
            signed = not any(word.startswith(("u", "size")) for word in words)
            return terms.convert(self._term(children[0]), bits, signed)
        if kind == "unary" and node.text != "&":
            operand = self._term(children[0])
            if node.text == "!":
                return terms.negate(operand)
            if node.text == "~":
                return terms.binary("^", terms.number(-1), operand)
            return terms.binary(node.text, terms.number(0), operand)
        if kind in ("&&", "||"):
            left = bool(self._number(children[0]))
            return terms.boolean(left if left == (kind == "||") else self._number(children[1]) != 0)
        if kind in ("string", "list", "unary"):
            raise Unreadable("expected a number", node.token)
        first, second = self._term(children[0]), self._term(children[1])
        if kind in "/%" and not terms.constant(second):
            raise Unreadable("this divides by zero", node.token)
        return terms.binary(kind, first, second)

    def _literal(self, node: Node) -> Term:
        match = _NUMBER.fullmatch(node.text.lower().replace("'", ""))
        if match is None:
            raise Unreadable(f"'{node.text}' is not an integer", node.token)
        digits, suffix = match.groups()
        value = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
        may_be_unsigned = "u" in suffix or digits[0] == "0"
        bits = 64 if "l" in suffix or value >> (31 + may_be_unsigned) else 32
        return self._terms.number(value, bits, "u" not in suffix and not value >> (bits - 1))

    def _named(self, node: Node) -> Term:
        name = node.text
        if name in self._locals:
            return self._locals[name]
        if name in self._definitions and self._definitions[name].parameters is None:
            return self._term(self._definitions[name].body)
        if not _FLAG.fullmatch(name):
            raise Unreadable(f"'{name}' is not defined", node.token)
        self.assumed[name] = None
        return self._terms.number(0)

    def _chosen(self, node: Node) -> Node:
        """Follow choices, subscripts and calls. After a call, the locals are the callee's."""
        depth = self._depth
        while node.kind in ("?", "index", "call"):
            self._descend(node)
            if node.kind == "?":
                node = node.children[1 if self._number(node.children[0]) else 2]
            elif node.kind == "index":
                node = self._element(node)
            else:
                node = self._call(node)
        self._depth = depth
        return node

    def _aggregate(self, node: Node) -> Node:
        self._descend(node)
        node = self._chosen(node)
        if node.kind == "cast" or (node.kind == "unary" and node.text == "&"):
            node = self._aggregate(node.children[0])
        elif node.kind == "name":
            node = self._aggregate(self._defined(node).body)
        self._depth -= 1
        return node

    def _element(self, node: Node) -> Node:
        array, index = self._aggregate(node.children[0]), self._number(node.children[1])
        if array.kind == "string":
            return array._replace(text=array.text[index:])  # it only occurs after `&`
        if array.kind != "list":
            raise Unreadable("this is not an array", node.token)
        if 0 <= index < len(array.children):
            return array.children[index]
        return Node("number", array.token, text="0")

    def _call(self, node: Node) -> Node:
        body, parameters = self._defined(node)
        if parameters is None or len(parameters) != len(node.children):
            raise Unreadable(f"'{node.text}' does not take these arguments", node.token)
        self._locals = dict(zip(parameters, map(self._term, node.children), strict=True))
        returned = self._returned(body)
        if returned is None:
            raise Unreadable(f"'{node.text}' does not always return a value", body.token)
        return returned

    def _returned(self, statement: Node) -> Node | None:
        children = statement.children
        if statement.kind == "return":
            return children[0]
        if statement.kind == "if":
            children = children[1:2] if self._number(children[0]) else children[2:]
        for child in children:
            returned = self._returned(child)
            if returned is not None:
                return returned
        return None

    def _defined(self, node: Node) -> Definition:
        if node.text not in self._definitions:
            raise Unreadable(f"no definition of '{node.text}' can be read", node.token)
        return self._definitions[node.text]
