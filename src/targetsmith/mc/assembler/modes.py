"""A target's own directives: modes, features, build attributes and flags of symbols."""

import re
from collections.abc import Callable
from typing import Final, NamedTuple, final

from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.statements import Statement
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError
from targetsmith.support.source import decode
from targetsmith.target import assembly
from targetsmith.target.assembly import OwnDirective
from targetsmith.target.target import Target

_WORD: Final = re.compile(r"[^\s,]+")
_LARGEST: Final = (1 << 63) - 1


class _Mode(NamedTuple):
    target: Target
    fills_delay_slots: bool
    is_pic: bool
    is_exact: bool


@final
class Modes:
    def __init__(self, output: Streamer, reader: ExpressionReader) -> None:
        self._output = output
        self._reader = reader
        self._assembly = output.target.assembly
        self._accepted: dict[str, list[OwnDirective]] = {}
        for each in self._assembly.directives.accepted:
            words = tuple(_WORD.findall(" ".join(each.words)))
            self._accepted.setdefault(words[0], []).append(each._replace(words=words))
        actions = [each.action for each in self._assembly.directives.accepted]
        self.fills_by_default = assembly.FILL_DELAY_SLOTS in actions
        self.fills_delay_slots = self.fills_by_default
        self.saved: list[_Mode] = []
        self._symbol_flags = dict(self._assembly.directives.symbol_flags)
        self.handlers: dict[str, Callable[[Statement, str], None]] = {}
        for name in self._symbol_flags:
            self.handlers[name] = self._symbol_flag
        if self._assembly.attributes is not None:
            self.handlers[self._assembly.attributes.directive] = self._attribute

    def read(self, statement: Statement, name: str) -> bool:
        """Carry out a statement, of which the first word has been read, if it is the target's."""
        candidates = self._accepted.get(name)
        if candidates is None:
            return False
        words = [name, *_WORD.findall(statement.lower, statement.position)]
        for each in candidates:
            if tuple(words[: len(each.words)]) == each.words:
                rest = words[len(each.words) :]
                if rest and each.action != assembly.IGNORE:
                    if each.changes or each.action != assembly.CHANGE_FEATURES:
                        continue
                self._act(each, rest)
                self._output.directive(f"{name}\t{statement.rest()}".rstrip())
                return True
        return False

    def choices(self, name: str) -> list[str]:
        """What may follow a first word."""
        return sorted({" ".join(each.words[1:]) for each in self._accepted.get(name, [])})

    def _act(self, directive: OwnDirective, rest: list[str]) -> None:
        output, action = self._output, directive.action
        if action == assembly.SAVE_MODE:
            mode = _Mode(output.target, self.fills_delay_slots, output.is_pic, output.is_exact)
            self.saved.append(mode)
        elif action == assembly.RESTORE_MODE:
            if not self.saved:
                raise InputError("there is no saved mode to restore")
            target, self.fills_delay_slots, output.is_pic, output.is_exact = self.saved.pop()
            output.use_target(target, is_silent=True)
        elif action == assembly.CHANGE_FEATURES:
            self._change_features(list(directive.changes) or rest, " ".join(directive.words))
        elif action == assembly.START_PIC or action == assembly.STOP_PIC:
            output.is_pic = action == assembly.START_PIC
        elif action == assembly.START_EXACT or action == assembly.STOP_EXACT:
            output.is_exact = action == assembly.START_EXACT
        elif action != assembly.IGNORE:
            self.fills_delay_slots = action == assembly.FILL_DELAY_SLOTS

    def _change_features(self, changes: list[str], directive: str) -> None:
        if not changes or not all(changes):
            raise InputError("expected features, as in +name or -name, or an architecture")
        try:
            target = self._output.target.for_option(directive, changes)
        except InputError as error:
            raise InputError(error.message, None, error.notes) from None
        self._output.use_target(target, is_silent=True)

    def _symbol_flag(self, statement: Statement, directive: str) -> None:
        self._output.symbol_flag(statement.name(), self._symbol_flags[directive])

    def _attribute(self, statement: Statement, directive: str) -> None:
        declared = self._assembly.attributes
        assert declared is not None
        statement.peek()
        start, name = statement.position, statement.optional_name()
        tag = declared.tags.get(name.lower().removeprefix(f"tag_{declared.vendor.lower()}_"))
        if tag is None and name:
            raise statement.error(
                f"an attribute is a number or one of: {', '.join(declared.tags)}", start
            )
        if tag is None:
            tag = self._reader.number(statement, "the tag", 0, _LARGEST)
        statement.expect(",")
        if tag % 2 == 0:
            self._output.attribute(tag, self._reader.number(statement, "the value", 0, _LARGEST))
            return
        text = decode(statement.string().partition(b"\0")[0])
        if tag == declared.architecture_tag:
            # A compiler may have known more extensions. Their instructions are refused one by one.
            self._change_features([text.partition("_")[0], "?" + text], directive)
            text = self._output.target.arch
        self._output.attribute(tag, text)
