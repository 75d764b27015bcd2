"""The code for a function, with the pattern behind each instruction.

The function is compiled as always, under an observer. That notes on each new instruction which pass
made it, and last leaves a number on each, which comes out in the assembly as a comment.
"""

import os
import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.codegen.backend import Backend
from targetsmith.codegen.emit.sections import is_emitted
from targetsmith.codegen.function import Function
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import Instr
from targetsmith.codegen.pipeline import EMIT
from targetsmith.codegen.select.derived import BUILTIN, HOST_CALL
from targetsmith.codegen.select.rules import Rule, Rules
from targetsmith.driver.inputs import C_FAMILY, errors_in_c, language_of, source_of
from targetsmith.driver.modules import generate, read_for
from targetsmith.driver.settings import DEFAULT_SETTINGS, Settings
from targetsmith.ir.debug import Location
from targetsmith.mc.encoding.encoder import instantiate
from targetsmith.mc.printer import Printer
from targetsmith.mc.streamers.assembly_streamer import AssemblyStreamer
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.source import Source, decode
from targetsmith.target.model import Instruction
from targetsmith.target.registry import load_target
from targetsmith.target.selection import Pattern
from targetsmith.target.target import Target
from targetsmith.workbench.explain.derivations import instructions_of
from targetsmith.workbench.explain.instructions import builtins_of, full_forms, gives
from targetsmith.workbench.explain.lookup import instructions_named, unknown
from targetsmith.workbench.explain.near_misses import Miss, near_misses
from targetsmith.workbench.explain.notation import matched_text
from targetsmith.workbench.explain.topics import Listing, Part, Topic, counted, topic, where

MOST_MISSES: Final = 5
_MARK: Final = "explained "
_LINE_TABLES: Final = ("-gline-tables-only", "-fdebug-compilation-dir=.")
_SELECTED: Final = "selected"
_PURPOSES: Final = {
    "select": _SELECTED,
    "allocate": "for register allocation",
    "frame": "for the frame",
    "branches": "for the layout of blocks",
    "accumulator": "for the working registers",
}
"""By the pass that made an instruction."""


class _Origin(NamedTuple):
    pattern: Pattern | None
    purpose: str
    line: Location | None
    parts: list[Instruction]


_FILLER: Final = _Origin(None, "for a delay slot or a gap", None, [])


def explain_function(
    path: str | os.PathLike[str],
    function: str = "",
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    why_not: Sequence[str] = (),
) -> str:
    """What `targetsmith explain` prints for a function in C or IR, or without one for them all.

    `why_not` names instructions that were expected.
    """
    name, target = os.fspath(path), target or load_target()
    if language_of(name, settings) not in (*C_FAMILY, "ir"):
        raise InputError("only C and LLVM IR can be explained", Place(name))
    asked = [each for word in why_not for each in _instructions(target, word)]
    source = source_of(name, target, settings._replace(flags=(*settings.flags, *_LINE_TABLES)))
    reader = read_for(source, target)
    defined = [each.name for each in reader.module.functions if is_emitted(each)]
    if function and function not in defined:
        notes = [Note(f"there are: {', '.join(defined) or 'none'}")]
        notes += [Note("a static function that is inlined everywhere stays with -fno-inline")]
        raise InputError(f"no code is made for a function '{function}'", Place(name), notes)
    topics, lines = [], _SourceLines()
    for each in [function] if function else defined:
        observer, streamer = _Observer(asked), AssemblyStreamer(target, is_file=False)
        with errors_in_c(name, target, settings):
            generate(reader, target, streamer, settings, [each], observer)
        topics.append(_function_topic(target, each, decode(streamer.finish()), observer, lines))
    return "\n".join(map(str, topics))


def _instructions(target: Target, name: str) -> list[Instruction]:
    found = instructions_named(target, name)
    if not found:
        raise unknown("instruction", name, target, [each.name for each in target.instructions])
    return found


class _Observer:
    def __init__(self, asked: list[Instruction]) -> None:
        self.asked = asked
        self.origins: list[_Origin] = []
        self.rules: dict[int, list[Rule]] = {}
        """By instruction, like `misses`."""
        self.misses: dict[int, list[Miss]] = {each.number: [] for each in asked}
        self.labels: set[str] = set()
        self._last_pass = ""

    def __call__(self, next_pass: str, function: Function, backend: Backend) -> None:
        function.has_lines = True
        if function.is_selected:
            self.labels = {block.label for block in function.blocks}
            for block in function.blocks:
                block.code = [self._noted(each, next_pass, backend.rules) for each in block.code]
        elif next_pass == "select" or (next_pass in ("fuse", "legalize") and not self.rules):
            for each in self.asked:
                rules = self.rules[each.number] = _rules_for(backend.rules, each)
                found = near_misses(function, backend.rules, rules, next_pass == "select")
                self.misses[each.number][:0] = found
        self._last_pass = next_pass

    def _noted(self, instr: Instr, next_pass: str, rules: Rules) -> Instr:
        if instr.note and next_pass != EMIT:
            return instr
        noted = instr.clone()  # instructions may be shared
        noted.delayed, noted.nops, noted.nops_size = instr.delayed, instr.nops, instr.nops_size
        noted.note = instr.note or _purpose(instr, self._last_pass)
        if next_pass == EMIT:
            parts = [part.instruction for part in instr.opcode.parts]
            self.origins.append(_Origin(_pattern_of(instr, rules), noted.note, instr.line, parts))
            noted.note = f"{_MARK}{len(self.origins) - 1}"
            noted.delayed = instr.delayed and self._noted(instr.delayed, EMIT, rules)
        return noted


def _purpose(instr: Instr, maker: str) -> str:
    opcode, is_selected = instr.opcode, maker == "select"
    if opcode.statement is not None:
        return "inline assembly"
    if opcode is machine.FRAME_LOAD or opcode is machine.FRAME_STORE:
        spilling = "a reload" if opcode is machine.FRAME_LOAD else "a spill"
        return "a stack slot" if is_selected else spilling
    if opcode is machine.FRAME_ADDRESS:
        return "a stack slot's address"
    if not opcode.parts:
        return "a copy"
    return _PURPOSES.get(maker, f"from the pass '{maker}'")


def _pattern_of(instr: Instr, rules: Rules) -> Pattern | None:
    """Block layout turns a branch round by giving it the opcode of another rule."""
    if instr.pattern is not None or instr.opcode.destination < 0:
        return instr.pattern
    branches = [rules.rule(n) for n, p in enumerate(rules.patterns) if p.destination_slot >= 0]
    return next((r.pattern for r in branches if r.emissions[0].opcode is instr.opcode), None)


def _rules_for(rules: Rules, instruction: Instruction) -> list[Rule]:
    return [
        rules.rule(number)
        for number, pattern in enumerate(rules.patterns)
        if pattern.roots[0].operation not in (BUILTIN, HOST_CALL)
        and any(gives(rules.target, each, instruction) for each in instructions_of(rules, pattern))
    ]


class _SourceLines:
    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}

    def quote(self, line: Location) -> str:
        path = line.file.path
        if path not in self._sources:
            self._sources[path] = Source.read(path) if os.path.isfile(path) else Source(path, "")
        place = self._sources[path].place_at(line.line, 1)
        return f"{where(place)}: {' '.join(place.excerpt.split())}".removesuffix(": ")


def _function_topic(
    target: Target, name: str, assembly: str, observer: _Observer, lines: _SourceLines
) -> Topic:
    code = _statements(target, assembly, observer)
    width = max([len(text) for text, _ in code], default=0)
    places = max([len(where(o.pattern.place)) for o in observer.origins if o.pattern], default=0)
    listing, quoted, last = [], "", None
    for text, origin in code:
        if origin is None:
            listing.append(text)
            continue
        if origin.line and origin.line.line and quoted != (quote := lines.quote(origin.line)):
            listing.append(f"// {quote}")
            quoted = quote
        reason = "" if origin is last else _reason(target, origin, places)
        listing.append(f"    {text:{width}}  {reason}")
        last = origin
    answers: list[Part] = [
        Listing(f"Why not {each.name}?", _answer(target, each, observer, lines))
        for each in observer.asked
    ]
    count = len([origin for _, origin in code if origin is not None])
    return topic("function", name, counted(count, "instruction"), Listing("", listing), *answers)


def _statements(
    target: Target, assembly: str, observer: _Observer
) -> list[tuple[str, _Origin | None]]:
    """The instructions, and with no origin the labels of blocks and those that are named."""
    comment = target.assembly.syntax.comment
    nop = target.nop and Printer(target).text(instantiate(target, target.nop, [])).split()
    found: list[tuple[str, _Origin | None]] = []
    origin = None
    for line in assembly.split("\n"):
        text = " ".join(line.split())
        if text.startswith(f"{comment} {_MARK}") and text.split()[-1].isdecimal():
            origin = observer.origins[int(text.split()[-1])]
        elif text.endswith(":"):
            found.append((text, None))
        elif origin is not None and text and not text.startswith((".", comment)):
            found.append((text, _FILLER if origin.parts and text.split() == nop else origin))
    named = {w for text, origin in found if origin for w in re.findall(r"[\w.$]+", text)[1:]}
    named |= observer.labels
    return [(text, origin) for text, origin in found if origin or text[:-1] in named]


def _reason(target: Target, origin: _Origin, width: int) -> str:
    pattern, purpose = origin.pattern, "" if origin.purpose == _SELECTED else origin.purpose
    if pattern is None:
        return f"{'':{width}}  {purpose}"
    return f"{where(pattern.place):{width}}  {purpose or matched_text(target, pattern)}"


def _answer(
    target: Target, instruction: Instruction, observer: _Observer, lines: _SourceLines
) -> list[str]:
    if instruction.unavailable:
        return [f"It {instruction.unavailable}."]
    parts = [part for origin in observer.origins for part in origin.parts]
    uses = [part for part in parts if gives(target, part.number, instruction)]
    if uses:
        return [f"It was chosen {f'{len(uses)} times' if len(uses) > 1 else 'once'}."]
    rules = observer.rules[instruction.number]
    if not rules:
        return [_why_unselectable(target, instruction)]
    misses = sorted(observer.misses[instruction.number], key=lambda miss: -miss.share)
    if not misses:
        pattern = rules[0].pattern
        text = f"{matched_text(target, pattern)}, at {where(pattern.place)}"
        return [
            "The function has no operation that starts one of its patterns, such as",
            f"  {text}",
        ]
    nearest: dict[str, str] = {}
    for miss in misses:
        if miss.share == misses[0].share:
            quote = lines.quote(miss.line) if miss.line and miss.line.line else "without a line"
            nearest.setdefault(quote, miss.reason)
    shown = [(quote, f"  {reason}") for quote, reason in nearest.items()][:MOST_MISSES]
    rest = len(nearest) - len(shown)
    return [line for pair in shown for line in pair] + [f"and {rest} more as near"] * (rest > 0)


def _why_unselectable(target: Target, instruction: Instruction) -> str:
    for note in target.selection.skipped:
        if note.place == instruction.place or re.search(
            rf"\b{re.escape(instruction.name)}\b", note.place.excerpt if note.place else ""
        ):
            return f"Its pattern is never selected: {note.message}."
    if builtins := builtins_of(target, instruction):
        return f"It has no pattern, and comes only from a call of {' or '.join(builtins)}."
    if full := full_forms(target, instruction):
        names = ", ".join(full)
        return f"It has no pattern: the assembler puts it in place of {names}, where it fits."
    return "It has no pattern with these features. Give it a Pattern, or a Pat whose result it is."
