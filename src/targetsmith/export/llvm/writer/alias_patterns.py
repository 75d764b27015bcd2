"""The aliases that are printed, as conditions on an instruction and a string to print."""

import re
from typing import Final, NamedTuple, final

from targetsmith.export.llvm.instruction_set import Instruction, class_of
from targetsmith.export.llvm.writer.aliases import Alias, Variable, is_implied
from targetsmith.export.llvm.writer.writer import Writer
from targetsmith.support.source import encode
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.values import Dag, Value
from targetsmith.target.reader.asm_strings import choose_variant
from targetsmith.target.reader.operand_list import parts_of

_REFERENCE: Final = re.compile(r"\$(?:\{([^}]*)\}?|(\w*))", re.ASCII)
_MAX_INDEX: Final = 0xFD
"""Operands and print methods are named by one byte of the string."""


class AliasPattern(NamedTuple):
    result: str
    """The alias's dag, for a comment."""
    conditions: list[str]
    text: str
    """The inside of a C string."""
    size: int
    """The bytes of that string."""


@final
class AliasPatterns:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.by_instruction: dict[Instruction, list[AliasPattern]] = {}
        """Those with the highest priority first."""
        self.print_methods: dict[str, bool] = {}
        """Whether each takes the instruction's address."""
        self.tested_kinds: list[Record] = []
        """The operands with an `MCOperandPredicate`."""
        aliases = [
            Alias(record, writer)
            for record in writer.records.derived_in_order("InstAlias")
            if record.get_int("EmitPriority") > 0
        ]
        for alias in sorted(aliases, key=_rank):
            text = choose_variant(alias.record, writer.variant)
            text = text.replace("\\{", "{").replace("\\}", "}")
            if _gaps(text) <= _gaps(choose_variant(alias.instruction.record, writer.variant)):
                pattern = self._pattern(alias, text)
                self.by_instruction.setdefault(alias.instruction, []).append(pattern)

    def _pattern(self, alias: Alias, text: str) -> AliasPattern:
        operands = alias.instruction.operands
        implied = {group.first for group in operands.groups if is_implied(operands, group)}
        conditions: list[str] = []
        positions: dict[str, int] = {}
        codes: dict[str, list[int]] = {}
        position = 0
        for argument in alias.arguments:
            while position in implied:
                position += 1
            conditions += ["K_Ignore, 0"] * (position - len(conditions))
            if isinstance(argument, Variable):
                name, kind = argument.name, class_of(argument.kind)
                code = self._code(argument.kind, position, alias)
                if kind.is_a("RegisterClass") and name in positions:
                    conditions.append(f"K_TiedReg, {positions[name]}")
                else:
                    positions[name], codes[name] = position, code
                    conditions += self._tests(kind)
                position += max(1, len(parts_of(kind)))
            else:
                conditions.append(self._equality(argument, alias))
                position += 1
        if self._writer.passes_subtarget:
            for predicate in alias.record.get_records("Predicates"):
                if predicate.get_bool("AssemblerMatcherPredicate"):
                    conditions += _feature_tests(predicate, self._writer.target)
        encoded, size = _encoded(text, codes)
        return AliasPattern(alias.result.text(), conditions, encoded, size)

    def _code(self, kind: Record, position: int, alias: Alias) -> list[int]:
        """The bytes that follow the `$` of an operand."""
        has_method = kind.is_a("Operand") or kind.is_a("RegisterOperand")
        method = kind.get_str("PrintMethod") if has_method else ""
        if max(position, len(self.print_methods)) > _MAX_INDEX:
            raise alias.record.error(f"aliases have at most {_MAX_INDEX} operands and methods")
        if method in ("", "printOperand"):
            return [position + 1]
        self.print_methods.setdefault(method, kind.get_str("OperandType") == "OPERAND_PCREL")
        return [0xFF, position + 1, list(self.print_methods).index(method) + 1]

    def _tests(self, kind: Record) -> list[str]:
        if kind.is_a("RegisterClass"):
            return [f"K_RegClass, {self._writer.target}::{kind.name}RegClassID"]
        if not kind.is_set("MCOperandPredicate"):
            return []
        if kind not in self.tested_kinds:
            self.tested_kinds.append(kind)
        return [f"K_Custom, {self.tested_kinds.index(kind) + 1}"]

    def _equality(self, fixed: str | int, alias: Alias) -> str:
        if isinstance(fixed, str):
            return f"K_Reg, {self._writer.target}::{fixed}"
        if not -(1 << 31) <= fixed < 1 << 31:
            raise alias.record.error(f"an alias that is printed cannot fix {fixed}: it has 32 bits")
        return f"K_Imm, uint32_t({fixed})"


def _rank(alias: Alias) -> tuple[str, int]:
    return alias.instruction.qualified_name, -alias.record.get_int("EmitPriority")


def _gaps(text: str) -> int:
    """An alias that seems to have more operands than its instruction is not printed."""
    return text.count(" ") + text.count("\t")


def _encoded(text: str, codes: dict[str, list[int]]) -> tuple[str, int]:
    encoded = ""
    size = position = 0
    for match in _REFERENCE.finditer(text):
        # LLVM looks no further, and prints the first operand for a name that it does not know.
        code = codes.get(match[2] if match[1] is None else match[1], [0xFF, 1, 1])
        literal = text[position : match.start() + 1]
        encoded += literal + "".join([f"\\x{byte:02X}" for byte in code])
        size += len(encode(literal)) + len(code)
        position = match.end()
    return encoded + text[position:], size + len(encode(text[position:]))


def _feature_tests(predicate: Record, target: str) -> list[str]:
    dag = predicate.get_dag("AssemblerCondDag")
    operator, terms = dag.head.text(), dag.items
    is_any = operator == "any_of"
    if is_any and len(terms) == 2 and isinstance(terms[1], Dag):
        terms = [terms[0], *terms[1].items]
    tests: list[str] = []
    for term in terms:
        feature: Value = term
        if isinstance(term, Dag) and term.head.text() == "not" and len(term.items) == 1:
            feature = term.items[0]
        if isinstance(feature, Record) and feature.is_a("SubtargetFeature"):
            kind = ("Or" if is_any else "") + ("" if feature is term else "Neg")
            tests.append(f"K_{kind}Feature, {target}::{feature.name}")
    if operator not in ("all_of", "any_of") or not 0 < len(tests) == len(terms):
        message = "for an alias, this must be all_of or any_of some features or their negations"
        raise predicate.error(message, "AssemblerCondDag")
    return [*tests, "K_EndOrFeatures, 0"] if is_any else tests
