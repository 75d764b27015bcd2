"""Read a C++ function body or expression, and give the snippet that computes it.

The text is executed symbolically while it is parsed by recursive descent. A local is the term last
assigned to it, an assignment under an `if` becomes a choice between the new term and the old, and
the `return` statements become a chain of choices. There are no loops, so one pass is enough.
"""

import re
from typing import Final, NamedTuple, final

from targetsmith.support.errors import Place
from targetsmith.target.reader.cpp import library
from targetsmith.target.reader.cpp.terms import Term, Terms
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.snippets import Snippet

MAX_NESTING: Final = 60

_TOKEN: Final = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)
    |("(?:[^"\\]|\\.)*"|\d[\w']*|\w+(?:::\w+)*|->|&&|\|\||<<=?|>>=?|[-+*/%&|^!=<>]=|\S)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_NUMBER: Final = re.compile(
    r"(0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9]\d{0,32})([ul]{0,3})"
)
PRECEDENCE: Final = {
    "||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
    "<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}  # fmt: skip
_ASSIGNMENTS: Final = ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")
_TYPE_WORDS: Final = {
    "bool": 1, "char": 8, "short": 16, "int": 0, "long": 64, "signed": 0, "unsigned": 0,
    "size_t": 64, "int8_t": 8, "int16_t": 16, "int32_t": 32, "int64_t": 64,
    "uint8_t": 8, "uint16_t": 16, "uint32_t": 32, "uint64_t": 64,
}  # fmt: skip
_OBJECT_TYPES: Final = ("auto", "SDLoc", "EVT", "MVT", "SDValue", "APInt", "ConstantSDNode")
_QUALIFIERS: Final = ("const", "constexpr", "static")
_LIMIT: Final = re.compile(r"(U?)INT(8|16|32|64)_(MIN|MAX|C)")
_CONSTANT_MAKER: Final = re.compile(r"get(Signed)?(Target)?Constant")
_IMMEDIATE_MAKER: Final = re.compile(r"get(?:I(8|16|32|64))?Imm")


class Context(NamedTuple):
    """What the names in a snippet stand for."""

    subtarget: dict[str, int]
    """The answers of `Subtarget`, by a method's name in lower case or a feature's record name."""
    bits: int
    """The width of the constant `N`, which is the argument. If 0, there is none."""
    facts: tuple[str, ...] = ()
    """Calls such as `Object.method` that read a bit of the argument, from bit 0 up."""


class _Object(NamedTuple):
    """A value that is no integer: `N`, `Subtarget`, `CurDAG`, a `type`, or a `location`."""

    name: str
    bits: int = 0


def compile_body(text: str, context: Context, place: Place, is_test: bool) -> Snippet:
    return _Compiler(text, context, place).body(is_test)


def compile_condition(text: str, context: Context, place: Place) -> Snippet:
    return compile_body(f"return ({text}\n);", context, place, True)


@final
class _Compiler:
    def __init__(self, text: str, context: Context, place: Place) -> None:
        self.tokens: list[str] = [
            token.removeprefix("llvm::").removeprefix("std::")
            for token in _TOKEN.findall(text)
            if token
        ]
        self.at = 0
        self.depth = 0
        self.context = context
        self.place = place
        self.terms = Terms(place)
        self.returns: list[tuple[Term, Term]] = []
        self.names: dict[str, Term | _Object] = {
            "Subtarget": _Object("Subtarget"),
            "STI": _Object("Subtarget"),
            "CurDAG": _Object("CurDAG"),
            "true": self.terms.boolean(True),
            "false": self.terms.boolean(False),
        }
        for fact in context.facts:
            owner = fact.partition(".")[0]
            self.names[owner] = _Object(owner)
        if context.bits:
            self.names["N"] = _Object("N")
            self.names["Imm"] = self.terms.argument()

    def body(self, is_test: bool) -> Snippet:
        terms = self.terms
        returned = False
        while self.peek():
            returned = self.statement(terms.boolean(True)) or returned
        if not returned:
            raise self.unsupported("it does not always return")
        result: Term | None = None
        for condition, value in reversed(self.returns):
            value = terms.truth(value) if is_test else terms.convert(value, 64, True)
            result = value if result is None else terms.choose(condition, value, result)
        assert result is not None
        return terms.finish(result)

    # Tokens

    def unsupported(self, reason: str) -> Unsupported:
        return Unsupported(f"cannot evaluate this C++: {reason}", self.place)

    def peek(self, ahead: int = 0) -> str:
        at = self.at + ahead
        return self.tokens[at] if at < len(self.tokens) else ""

    def take(self) -> str:
        token = self.peek()
        if not token:
            raise self.unsupported("it ends too early")
        self.at += 1
        return token

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.at += int(found)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            found = f"'{self.peek()}'" if self.peek() else "the end"
            raise self.unsupported(f"expected '{token}', found {found}")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.unsupported(f"it is nested more than {MAX_NESTING} deep")

    # Statements. Each runs where `reached` holds, and says whether it always returns.

    def statement(self, reached: Term) -> bool:
        self.descend()
        returned = False
        if self.accept("{"):
            returned = self.block(reached)
        elif self.accept("if"):
            returned = self.conditional(reached)
        elif self.accept("return"):
            self.returns.append((reached, self.integer(self.expression())))
            self.expect(";")
            returned = True
        elif self.accept("assert"):
            while self.take() != ";":
                pass
        elif not self.accept(";"):
            if self.peek() in _TYPE_WORDS or self.peek() in _OBJECT_TYPES + _QUALIFIERS:
                self.declaration()
            else:
                self.assignment(reached)
            self.expect(";")
        self.depth -= 1
        return returned

    def block(self, reached: Term) -> bool:
        outer = set(self.names)
        returned = False
        while not self.accept("}"):
            returned = self.statement(reached) or returned
        self.names = {name: value for name, value in self.names.items() if name in outer}
        return returned

    def conditional(self, reached: Term) -> bool:
        terms = self.terms
        self.expect("(")
        condition = self.integer(self.expression())
        self.expect(")")
        returned = self.statement(terms.binary("&&", reached, condition))
        if not self.accept("else"):
            return False
        return self.statement(terms.binary("&&", reached, terms.negate(condition))) and returned

    def declaration(self) -> None:
        while self.peek() in _QUALIFIERS:
            self.take()
        integer_type = self.integer_type()
        if integer_type is None and self.take() not in _OBJECT_TYPES:
            raise self.unsupported(f"'{self.peek(-1)}' is not a type that is known")
        while True:
            while self.peek() in ("*", "&"):
                self.take()
            name = self.take()
            if name in self.names and self.depth > 1:
                raise self.unsupported(f"'{name}' hides another name")
            if self.accept("("):
                value = self.expression()
                self.expect(")")
            else:
                value = self.expression() if self.accept("=") else self.terms.number(0)
            self.names[name] = value if integer_type is None else self.cast(value, integer_type)
            if not self.accept(","):
                return

    def assignment(self, reached: Term) -> None:
        name = self.take()
        old = self.names.get(name)
        if not isinstance(old, Term) or self.peek() not in _ASSIGNMENTS:
            raise self.unsupported(f"a statement cannot start with '{name}'")
        operator = self.take()[:-1]
        new = self.integer(self.expression())
        if operator:
            new = self.terms.binary(operator, old, new)
        self.names[name] = self.terms.choose(reached, self.cast(new, (old.bits, old.signed)), old)

    # Types

    def integer_type(self) -> tuple[int, bool] | None:
        """The width and the signedness of the type that is next, if one is."""
        words: list[str] = []
        while self.peek() in _TYPE_WORDS:
            words.append(self.take())
        if not words:
            return None
        bits = max([_TYPE_WORDS[word] for word in words]) or 32
        return bits, not any(word.startswith(("u", "size", "bool")) for word in words)

    def cast(self, value: Term | _Object, to: tuple[int, bool]) -> Term:
        term = self.integer(value)
        return self.terms.truth(term) if to[0] == 1 else self.terms.convert(term, to[0], to[1])

    def integer(self, value: Term | _Object) -> Term:
        if isinstance(value, _Object):
            raise self.unsupported(f"'{value.name}' is not an integer")
        return value

    # Expressions

    def expression(self) -> Term | _Object:
        self.descend()
        value = self.binary(1)
        if self.accept("?"):
            then = self.integer(self.expression())
            self.expect(":")
            value = self.terms.choose(self.integer(value), then, self.integer(self.expression()))
        self.depth -= 1
        return value

    def binary(self, lowest: int) -> Term | _Object:
        self.descend()
        left = self.unary()
        while PRECEDENCE.get(self.peek(), 0) >= lowest:
            operator = self.take()
            right = self.binary(PRECEDENCE[operator] + 1)
            left = self.terms.binary(operator, self.integer(left), self.integer(right))
        self.depth -= 1
        return left

    def unary(self) -> Term | _Object:
        terms = self.terms
        is_cast = self.peek() == "(" and self.peek(1) in _TYPE_WORDS and self.peek(2) != "("
        if not is_cast and self.peek() not in ("!", "~", "-", "+"):
            return self.postfix()
        self.descend()
        operator = self.take()
        to = self.integer_type() if is_cast else None
        if is_cast:
            self.expect(")")
        operand = self.integer(self.unary())
        self.depth -= 1
        if to is not None:
            return self.cast(operand, to)
        if operator == "!":
            return terms.negate(operand)
        if operator == "~":
            return terms.binary("^", terms.number(-1), operand)
        return terms.binary(operator, terms.number(0), operand)

    def postfix(self) -> Term | _Object:
        value = self.primary()
        while self.accept(".") or self.accept("->"):
            name = self.take()
            if value == _Object("Subtarget"):
                value = self.subtarget(name)
            else:
                value = self.method(value, name, self.arguments())
        return value

    def primary(self) -> Term | _Object:
        if self.peek() in _TYPE_WORDS:
            to = self.integer_type()
            assert to is not None
            return self.cast(self.only_argument(), to)
        token = self.take()
        if token == "(":
            value = self.expression()
            self.expect(")")
            return value
        if token[0] in "0123456789":
            return self.literal(token)
        if token in self.names:
            return self.names[token]
        if re.fullmatch(r"MVT::i\d{1,2}", token):
            return _Object("type", int(token[len("MVT::i") :]))
        limit = _LIMIT.fullmatch(token)
        if limit:
            bits, signed = int(limit[2]), not limit[1]
            if limit[3] == "C":
                return self.cast(self.only_argument(), (max(bits, 32), signed))
            lowest = -(1 << (bits - 1)) if signed else 0
            number = lowest if limit[3] == "MIN" else lowest + (1 << bits) - 1
            return self.terms.number(number, bits, signed)
        if self.peek() in ("(", "<") and token.isidentifier():
            return self.function(token)
        raise self.unsupported(f"'{token}' is not known")

    def literal(self, token: str) -> Term:
        parts = _NUMBER.fullmatch(token.lower().replace("'", ""))
        if parts is None:
            raise self.unsupported(f"'{token}' is not an integer")
        digits, suffix = parts[1], parts[2]
        value = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
        for bits in [64] if "l" in suffix else [32, 64]:
            if "u" not in suffix and value < 1 << (bits - 1):
                return self.terms.number(value, bits, True)
            if ("u" in suffix or digits[0] == "0" or bits == 64) and value < 1 << bits:
                return self.terms.number(value, bits, False)
        raise self.unsupported(f"{token} does not fit in 64 bits")

    # Calls

    def arguments(self) -> list[Term | _Object]:
        self.expect("(")
        values: list[Term | _Object] = []
        while not self.accept(")"):
            if values:
                self.expect(",")
            values.append(self.expression())
        return values

    def only_argument(self) -> Term | _Object:
        self.expect("(")
        value = self.expression()
        self.expect(")")
        return value

    def function(self, name: str) -> Term | _Object:
        numbers: list[Term] = []
        to: tuple[int, bool] | None = None
        if self.accept("<"):
            to = self.integer_type()
            if name in ("cast", "dyn_cast") and self.accept("ConstantSDNode"):
                self.expect(">")
                return self.only_argument()
            while not self.accept(">"):
                self.accept(",")
                numbers.append(self.integer(self.binary(PRECEDENCE["+"])))
        values = self.arguments()
        if name == "SDLoc":
            return _Object("location")
        if name == "static_cast" and to is not None and len(values) == 1:
            return self.cast(values[0], to)
        integers = [value for value in values if isinstance(value, Term)]
        maker = _IMMEDIATE_MAKER.fullmatch(name)
        if maker and len(integers) == 1:
            return self.terms.convert(integers[0], int(maker[1] or self.context.bits or 64), True)
        if name.startswith("SignExtend") and not numbers:
            integers.reverse()
        if to is not None:
            integers = [self.cast(value, to) for value in integers]
        result = library.call(self.terms, name, numbers + integers, 0 if to is None else to[0])
        if result is None or len(integers) != len(values):
            raise self.unsupported(f"'{name}' is not a function that is known, with such arguments")
        return result

    def method(
        self, owner: Term | _Object, name: str, values: list[Term | _Object]
    ) -> Term | _Object:
        terms, context = self.terms, self.context
        kind = owner.name if isinstance(owner, _Object) else "Imm"
        result: Term | _Object | None = None
        if f"{kind}.{name}" in context.facts:
            bit = 1 << context.facts.index(f"{kind}.{name}")
            result = terms.truth(terms.binary("&", terms.argument(), terms.number(bit)))
        elif kind == "CurDAG" and _CONSTANT_MAKER.fullmatch(name) and len(values) >= 3:
            value_type = values[2]
            if isinstance(value_type, _Object) and value_type.bits:
                result = terms.convert(
                    self.integer(values[0]), value_type.bits, value_type.bits > 1
                )
        elif kind == "N" and name in ("getValueType", "getSimpleValueType"):
            result = _Object("type", context.bits)
        elif kind == "N" and name == "getAPIntValue":
            result = owner
        elif isinstance(owner, _Object) and kind == "type" and name == "getSizeInBits":
            result = terms.number(owner.bits, 32, False)
        elif kind in ("N", "Imm") and context.bits:
            value = owner if isinstance(owner, Term) else terms.argument()
            integers = [self.integer(each) for each in values]
            result = library.method(terms, name, value, context.bits, integers)
        if result is None:
            raise self.unsupported(f"'{name}' is not a method of '{kind}' that is known")
        return result

    def subtarget(self, name: str) -> Term:
        self.expect("(")
        key = name.lower()
        if name == "hasFeature":
            key = name = self.take().rpartition("::")[2]
        self.expect(")")
        if key not in self.context.subtarget:
            raise self.unsupported(f"no feature answers the subtarget's '{name}'")
        return self.terms.number(self.context.subtarget[key])
