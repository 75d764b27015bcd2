"""The words and the expressions of a linker script.

What makes a word depends on where it stands: `a-b*` is one pattern among file names, and the start
of a formula elsewhere. So there are no tokens, and the reader says which kind of word it expects.
"""

import re
from typing import Final, final

from targetsmith.mc.link.script.syntax import NUMBER, SYMBOL, Expression, Where
from targetsmith.support.errors import InputError, Note
from targetsmith.support.source import Source

MOST_NESTING: Final = 100

NAME: Final = re.compile(r'"[^"\n]*"|[A-Za-z_.$\x80-\U0010ffff][\w.$\x80-\U0010ffff]*')
SECTION_NAME: Final = re.compile(r'"[^"\n]*"|(?:[^\s(){}:;,="/<>]|/(?!\*))+')
FILE_PATTERN: Final = re.compile(r'"[^"\n]*"|[^\s(){};,="]+')
_BLANKS: Final = re.compile(r"(?s)(?>\s+|/\*.*?\*/|#[^\n]*)*+")
_DIGITS: Final = re.compile(r"\d\w*")
_NUMBER: Final = re.compile(
    r"(?ai)(?:0x([\da-f]+)|(0[0-7]*)|([1-9]\d*))([km]?)|([\da-f]+)[hx]|([0-7]+)o|([01]+)b|(\d+)d"
)
_BASES: Final = {1: 16, 2: 8, 3: 10, 5: 16, 6: 8, 7: 2, 8: 10}
_SCALES: Final = {"k": 1 << 10, "m": 1 << 20}
_OPERATOR: Final = re.compile(r"<<|>>|[<>=!]=|&&|\|\||[-+*/%&|^<>]")
_LEVELS: Final = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE: Final = {each: n for n, level in enumerate(_LEVELS) for each in level.split()}
_OF_A_NAME: Final = (
    "ADDR", "ALIGNOF", "CONSTANT", "DEFINED", "LENGTH", "LOADADDR", "ORIGIN", "SIZEOF",
)  # fmt: skip
_OPERAND_COUNTS: Final[dict[str, tuple[int, ...]]] = {
    "ABSOLUTE": (1,), "ALIGN": (1, 2), "BLOCK": (1,), "NEXT": (1,), "LOG2CEIL": (1,), "MAX": (2,),
    "MIN": (2,), "DATA_SEGMENT_ALIGN": (2,), "DATA_SEGMENT_END": (1,),
    "DATA_SEGMENT_RELRO_END": (2,),
}  # fmt: skip


@final
class Scanner:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._depth = 0
        self.offset = 0
        """Of the next word. A reader may set it back."""
        self._advance(0)

    def where(self) -> Where:
        return Where(self._source, self.offset)

    def at_end(self) -> bool:
        return self.offset == len(self._text)

    def sees(self, mark: str) -> bool:
        return self._text.startswith(mark, self.offset)

    def skip(self, mark: str) -> bool:
        if not self.sees(mark):
            return False
        self._advance(self.offset + len(mark))
        return True

    def expect(self, mark: str) -> None:
        if not self.skip(mark):
            raise self.expected(f"'{mark}'")

    def peek(self, kind: re.Pattern[str] = NAME) -> str:
        """As it is written, so that a word in quotes is no keyword."""
        found = kind.match(self._text, self.offset)
        return "" if found is None else found[0]

    def skip_word(self, word: str) -> bool:
        return self.peek() == word and self.skip(word)

    def word(self, kind: re.Pattern[str], what: str) -> str:
        written = self.peek(kind)
        if not written.strip('"'):
            raise self.expected(what)
        self.skip(written)
        return written.strip('"')

    def expected(self, what: str) -> InputError:
        if self.at_end():
            last = Where(self._source, len(self._text.rstrip()))
            return last.error(f"expected {what}, but the text ends")
        found = self.peek() or self.peek(_DIGITS) or self._text[self.offset]
        notes = [Note("a comment is written as /* this */")] if self.sees("//") else []
        return self.where().error(f"expected {what}, but found {found[:40]!r}", notes)

    def expression(self) -> Expression:
        self._enter()
        result = self._binary(0)
        where = self.where()
        if self.skip("?"):
            chosen = self.expression()
            self.expect(":")
            result = self.combine(where, "?", [result, chosen, self.expression()])
        self._depth -= 1
        return result

    def enclosed(self) -> Expression:
        self.expect("(")
        result = self.expression()
        self.expect(")")
        return result

    def combine(self, where: Where, operator: str, operands: list[Expression]) -> Expression:
        result = Expression(where, operator, operands)
        if result.height > MOST_NESTING:
            raise _too_deep(where)
        return result

    def operand(self) -> Expression:
        where = self.where()
        if self.sees("("):
            return self.enclosed()
        for mark in "-+!~":
            if self.skip(mark):
                self._enter()
                operand = self.operand()
                self._depth -= 1
                return operand if mark == "+" else self.combine(where, mark, [operand])
        if self.peek(_DIGITS):
            return Expression(where, NUMBER, number=self._number())
        written = self.peek()
        name = self.word(NAME, "an expression")
        if written == "SIZEOF_HEADERS":
            return Expression(where, written)
        if written.isupper() and self.skip("("):
            call = self._call(where, name)
            self.expect(")")
            return call
        return Expression(where, SYMBOL, name=name)

    def _binary(self, least: int) -> Expression:
        left = self.operand()
        while True:
            where, operator = self.where(), self.peek(_OPERATOR)
            if _PRECEDENCE.get(operator, -1) < least or self.sees("/DISCARD/"):
                return left
            self.skip(operator)
            self._enter()
            left = self.combine(where, operator, [left, self._binary(_PRECEDENCE[operator] + 1)])
            self._depth -= 1

    def _call(self, where: Where, function: str) -> Expression:
        if function in _OF_A_NAME:
            return Expression(where, function, name=self.word(SECTION_NAME, "a name"))
        if function == "SEGMENT_START":
            name = self.word(SECTION_NAME, "a name")
            self.expect(",")
            return Expression(where, function, [self.expression()], name)
        if function == "ASSERT":
            condition = self.expression()
            self.expect(",")
            return Expression(where, function, [condition], self._message())
        if function not in _OPERAND_COUNTS:
            raise where.error(f"there is no function '{function}'")
        operands = [self.expression()]
        while self.skip(","):
            operands.append(self.expression())
        if len(operands) not in _OPERAND_COUNTS[function]:
            counts = " or ".join([str(count) for count in _OPERAND_COUNTS[function]])
            raise where.error(f"{function} takes {counts} operands, not {len(operands)}")
        return self.combine(where, function, operands)

    def _message(self) -> str:
        start = self.offset + 1
        end = self._text.find('"', start) if self.sees('"') else -1
        if end < 0:
            return self.word(NAME, "a message in quotes")
        self._advance(end + 1)
        return self._text[start:end]

    def _number(self) -> int:
        written = self.peek(_DIGITS)
        found = _NUMBER.fullmatch(written) if len(written) < 80 else None
        if found is None:
            raise self.where().error(f"'{written[:40]}' is not a number")
        group = next(group for group in _BASES if found[group])
        value = int(found[group], _BASES[group]) * _SCALES.get((found[4] or "").lower(), 1)
        if value >> 64:
            raise self.where().error("this number has more than 64 bits")
        self.skip(written)
        return value

    def _enter(self) -> None:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise _too_deep(self.where())

    def _advance(self, offset: int) -> None:
        blanks = _BLANKS.match(self._text, offset)
        self.offset = offset if blanks is None else blanks.end()
        if self.sees("/*"):
            raise self.where().error("this comment does not end")


def _too_deep(where: Where) -> InputError:
    return where.error(f"an expression is at most {MOST_NESTING} operators deep")
