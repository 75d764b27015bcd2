"""The C that a port writes its tables in: expressions, initializers, enumerations, and functions
that choose a result with `if`. Parsed by recursive descent from tokens that are already expanded.
"""

from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.target.reader.cpp.compiler import PRECEDENCE
from targetsmith.workbench.gcc.preprocessor import Token, unescape

MAX_NESTING: Final = 200

_TYPE_WORDS: Final = frozenset((
    "const", "enum", "signed", "unsigned", "char", "short", "int", "long", "void", "size_t",
    "HOST_WIDE_INT", "HARD_REG_ELT_TYPE", "uint32_t", "uint64_t", "reg_class", "reg_class_t",
))  # fmt: skip


class Unreadable(Exception):
    """This C is beyond us, or its value is not known until GCC runs."""

    def __init__(self, message: str, token: Token) -> None:
        super().__init__(message)
        self.message = message
        self.token = token


class Node(NamedTuple):
    kind: str
    """An operator, or: number, string, name, unary, cast, call, index, list, block, if, return."""
    token: Token
    children: tuple["Node", ...] = ()
    text: str = ""


class Definition(NamedTuple):
    body: Node
    parameters: tuple[str, ...] | None = None
    """Of a function."""


def parse_expression(tokens: Sequence[Token], origin: Token) -> Node:
    parser = _Parser(tokens, origin)
    node = parser.sequence()
    parser.accept(";")
    if parser.peek():
        raise parser.unexpected("the end")
    return node


def parse_definitions(tokens: Sequence[Token], origin: Token) -> dict[str, Definition]:
    """Of an enumeration, or of a variable or a function from its name on."""
    parser = _Parser(tokens, origin)
    return parser.enumeration() if parser.peek() == "enum" else parser.definition()


class _Parser:
    def __init__(self, tokens: Sequence[Token], origin: Token) -> None:
        self.tokens = [*tokens, (tokens[-1] if tokens else origin)._replace(text="")]
        self.at = 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)].text

    def take(self) -> Token:
        if not self.peek():
            raise self.unexpected("more")
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, text: str) -> bool:
        found = self.peek() == text
        self.at += found
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"'{text}'")

    def unexpected(self, wanted: str) -> Unreadable:
        found = f"'{self.peek()}'" if self.peek() else "the end"
        return Unreadable(f"expected {wanted}, found {found}", self.tokens[self.at])

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"this is nested more than {MAX_NESTING} deep", self.tokens[self.at])

    # Definitions

    def enumeration(self) -> dict[str, Definition]:
        while self.take().text != "{":
            pass
        found: dict[str, Definition] = {}
        base, distance = Node("number", self.tokens[0], text="0"), 0
        while not self.accept("}"):
            name = self.take()
            if name.text in found:
                raise Unreadable(f"{name.text} is in the enumeration twice", name)
            if self.accept("="):
                base, distance = self.expression(), 0
            step = Node("number", name, text=str(distance))
            found[name.text] = Definition(Node("+", name, (base, step)))
            distance += 1
            if self.peek() != "}":
                self.expect(",")
        return found

    def definition(self) -> dict[str, Definition]:
        name = self.take().text
        if not self.accept("("):
            while self.take().text != "=":
                pass
            return {name: Definition(self.expression())}
        parameters: list[str] = []
        while self.peek() != "{":
            word = self.take().text
            if self.peek() in (",", ")", "ATTRIBUTE_UNUSED") and word != "ATTRIBUTE_UNUSED":
                parameters.append(word)
        return {name: Definition(self.statement(), tuple(parameters))}

    def statement(self) -> Node:
        self.descend()
        token = self.take()
        children: list[Node] = []
        if token.text == "{":
            while not self.accept("}"):
                children.append(self.statement())
        elif token.text == "if":
            self.expect("(")
            children.append(self.sequence())
            self.expect(")")
            children.append(self.statement())
            if self.accept("else"):
                children.append(self.statement())
        elif token.text == "return":
            children.append(self.sequence())
            self.expect(";")
        elif token.text in ("gcc_assert", "gcc_checking_assert", "gcc_unreachable"):
            while self.take().text != ";":
                pass
        else:
            raise Unreadable(f"a statement that starts with '{token.text}' is not read", token)
        self.depth -= 1
        return Node(token.text if token.text in ("if", "return") else "block", token, (*children,))

    # Expressions

    def sequence(self) -> Node:
        """What stands before a comma has no value that counts."""
        node = self.expression()
        while self.accept(","):
            node = self.expression()
        return node

    def expression(self) -> Node:
        self.descend()
        node = self.binary(1)
        if self.accept("?"):
            then = self.sequence()
            self.expect(":")
            node = Node("?", node.token, (node, then, self.expression()))
        self.depth -= 1
        return node

    def binary(self, lowest: int) -> Node:
        node = self.unary()
        while PRECEDENCE.get(self.peek(), 0) >= lowest:
            operator = self.take().text
            node = Node(operator, node.token, (node, self.binary(PRECEDENCE[operator] + 1)))
        return node

    def unary(self) -> Node:
        self.descend()
        if self.peek() in ("-", "+", "~", "!", "&"):
            token = self.take()
            node = Node("unary", token, (self.unary(),), token.text)
        elif self.peek() == "(" and self.peek(1) in _TYPE_WORDS:
            token, words = self.take(), []
            while not self.accept(")"):
                words.append(self.take().text)
            node = Node("cast", token, (self.unary(),), " ".join(words))
        else:
            node = self.postfix(self.primary())
        self.depth -= 1
        return node

    def postfix(self, node: Node) -> Node:
        while True:
            if self.accept("["):
                node = Node("index", node.token, (node, self.sequence()))
                self.expect("]")
            elif node.kind == "name" and self.accept("("):
                node = Node("call", node.token, self.items(")"), node.text)
            elif self.accept(".") or self.accept("->"):
                node = Node("name", node.token, text=self.take().text.removeprefix("x_"))
            else:
                return node

    def primary(self) -> Node:
        text = self.peek()
        if not (text in ("(", "{") or text[:1] in ('"', "_") or text[:1].isalnum()):
            raise self.unexpected("a value")
        token = self.take()
        if text == "(":
            node = self.sequence()
            self.expect(")")
            return node
        if text == "{":
            return Node("list", token, self.items("}"))
        if text.startswith('"'):
            pieces = [text]
            while self.peek().startswith('"'):
                pieces.append(self.take().text)
            return Node("string", token, text="".join([unescape(each[1:-1]) for each in pieces]))
        return Node("number" if text[0].isdigit() else "name", token, text=text)

    def items(self, closing: str) -> tuple[Node, ...]:
        items = []
        while not self.accept(closing):
            items.append(self.expression())
            if self.peek() != closing and not self.accept(","):
                raise self.unexpected(f"',' or '{closing}'")
        return tuple(items)
