"""Find the top-level statements of a description, and what each defines, without evaluating."""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.lexer import END
from targetsmith.tablegen.limits import MAX_NESTING

_OPENERS: Final = "<([{"
_CLOSERS: Final = ">)]}"


@final
class Statement:
    """A statement with all that it holds; but of a `let`, only the heading."""

    def __init__(self, start: int, let: Statement | None) -> None:
        self.start = start
        self.own_end = start
        self.end = start
        self.let = let
        """The `let` around it."""
        self.is_template = False
        self.templates: list[str] = []
        """The class or multiclass that it is, or those that it holds."""
        self.names: list[str] = []
        """What it defines under a name that is plain to see."""
        self.stems: list[str] = []
        """Words that the other names that it defines are likely to contain."""
        self.uses: set[str] = set()
        """The classes and multiclasses that it derives from or instantiates."""


@final
class Outline:
    """Raises `InputError` for text that is not made of statements; the parser can tell why."""

    def __init__(self, texts: list[str]) -> None:
        self.statements: list[Statement] = []
        self._texts = texts
        self._at = 0
        self._locals: set[str] = set()
        self._current = Statement(0, None)
        while self._peek() != END:
            self._top_level(None, 0)

    def _peek(self) -> str:
        while self._texts[self._at] == "include":
            self._at += 2
        return self._texts[self._at]

    def _accept(self, token: str) -> bool:
        if self._peek() != token:
            return False
        self._at += 1
        return True

    def _top_level(self, let: Statement | None, depth: int) -> None:
        is_let = self._peek() == "let"
        statement = self._current = Statement(self._at, let)
        self.statements.append(statement)
        self._locals.clear()
        if is_let and depth < MAX_NESTING:
            self._pass("in")
            statement.own_end = self._at
            if self._accept("{"):
                while not self._accept("}"):
                    self._top_level(statement, depth + 1)
            else:
                self._top_level(statement, depth + 1)
        else:
            self._statement(depth)
            statement.own_end = self._at
        statement.end = self._at

    def _statement(self, depth: int) -> None:
        word = self._peek()
        if word == END or depth >= MAX_NESTING:
            raise InputError("this is no statement")
        self._at += 1
        if word in ("def", "defm", "class", "multiclass"):
            self._definition(word, depth)
        elif word == "let" or word == "foreach":
            self._pass("in")
            self._body(depth)
        elif word == "if":
            self._pass("then")
            self._body(depth)
            if self._accept("else"):
                self._body(depth)
        elif word == "defset":
            self._pass("=")
            self._current.names.append(self._texts[self._at - 2])
            self._body(depth)
        else:
            if word == "defvar" and self._is_in_template_or_loop():
                self._locals.add(self._peek())
            elif word == "defvar" or word == "deftype":
                self._current.names.append(self._peek())
            self._pass(";")

    def _is_in_template_or_loop(self) -> bool:
        return self._texts[self._current.start] in ("multiclass", "foreach", "if")

    def _body(self, depth: int) -> None:
        if self._accept("{"):
            while not self._accept("}"):
                self._statement(depth + 1)
        else:
            self._statement(depth + 1)

    def _definition(self, word: str, depth: int) -> None:
        current, start = self._current, self._at
        stop = self._pass(":;{")
        name = self._texts[start : self._at - 1]
        if word == "class" or word == "multiclass":
            current.names += name[:1]
            current.templates += name[:1]
            current.is_template = start - 1 == current.start
        elif not current.is_template:
            if word == "def" and len(name) == 1 and name[0] not in self._locals:
                current.names.append(name[0].strip('"'))
            if word == "defm" or len(name) > 1:
                current.stems += [part.strip('"') for part in name if len(part.strip('"#')) > 0]
        while stop == ":" or stop == ",":
            current.uses.add(self._peek())
            stop = self._pass(",;{")
        if stop == "{":
            self._at -= 1
            if word == "multiclass":
                self._body(depth)
            else:
                self._at += 1
                self._pass("}")

    def _pass(self, stops: str) -> str:
        """Go past the next stop outside brackets, and give it: a word, or one of some signs."""
        texts, at = self._texts, self._at
        is_word = stops.isalpha()
        depth = 0
        while True:
            token = texts[at]
            at += 1
            if len(token) != 1:
                if token == END:
                    raise InputError("a statement does not end")
                if is_word and depth == 0 and token == stops:
                    break
            elif depth == 0 and not is_word and token in stops:
                break
            elif token in _OPENERS:
                depth += 1
                if token == "<":
                    self._current.uses.add(texts[at - 2])
            elif token in _CLOSERS:
                depth -= 1
        self._at = at
        return token
