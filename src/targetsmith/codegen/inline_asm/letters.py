"""What the constraints and the names of registers mean on one target.

`r` and `m` need no record: the one is any register that holds an integer, and the other is written
as the address of the load that has the longest offset.
"""

import re
from difflib import get_close_matches
from typing import Final, final

from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.inline_asm.statement import Address, Registers
from targetsmith.codegen.machine.instruction import IMMEDIATE, USE, Part
from targetsmith.codegen.select.rules import Rules, operation_key
from targetsmith.target import operations as op
from targetsmith.target.constraints import GENERIC, Span
from targetsmith.target.model import NONE, RegisterClass
from targetsmith.target.types import bit_width, is_scalable, type_name

_GENERIC_ALIASES: Final = {
    "g": ("i", "r", "m"), "X": ("i", "r", "m"), "p": ("r",), "o": ("m",), "V": ("m",),
    "E": ("n",), "F": ("n",),
}  # fmt: skip
_OPERAND: Final = re.compile(r"(?:\[[^\]]*\]|\([^)]*\)|[^,=])+")
"""Of an instruction's text."""


@final
class Bank:
    """Registers that hold one type."""

    def __init__(self, type: int, bits: int, firsts: list[int], members: Registers) -> None:
        self.type = type
        self.bits = bits
        """That each is sure to have."""
        self.firsts = firsts
        """Those in which an operand may start, best first."""
        self.members = members


@final
class Letters:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.declared = rules.target.constraints
        self._registers = rules.registers
        self._banks: dict[str, list[Bank]] = {}
        self._addresses: dict[str, Address] = {}
        self._named: dict[str, list[int]] = {}
        for register in sorted(rules.target.registers, key=lambda each: each.bits):
            for name in dict.fromkeys([n.lower() for n in (*register.spellings, register.name)]):
                self._named.setdefault(name, []).append(register.number)

    def expand(self, codes: list[str]) -> list[str]:
        """Without aliases. Every constraint among the result is known."""
        expanded: list[str] = []
        for code in codes:
            for choice in self.declared.aliases.get(code, (code,)):
                is_generic = not self._is_declared(choice)
                expanded += _GENERIC_ALIASES.get(choice, (choice,)) if is_generic else (choice,)
        known = [code for code in expanded if self._is_known(code)]
        if not known or any(
            code not in known and code not in self.declared.unavailable for code in expanded
        ):
            raise self._unknown([code for code in expanded if code not in known])
        return known

    def _is_declared(self, code: str) -> bool:
        declared = self.declared
        return code in declared.registers or code in declared.immediates or code in declared.memory

    def _is_known(self, code: str) -> bool:
        return code in list(GENERIC) or not code[0].isalpha() or self._is_declared(code)

    def _unknown(self, codes: list[str]) -> Unsupported:
        declared = self.declared
        for code in codes:
            if code not in declared.unavailable:
                names = [*GENERIC, *declared.registers, *declared.immediates, *declared.memory]
                listed = " ".join(sorted({*names, *declared.aliases}))
                name = self.rules.target.name
                return Unsupported(f"unknown constraint '{code}': those of '{name}' are {listed}")
        return Unsupported(f"the constraint '{codes[0]}' {declared.unavailable[codes[0]]}")

    # Registers

    def named(self, name: str) -> list[int]:
        """The registers that have a name, the narrowest first."""
        prefix = self.rules.target.assembly.syntax.register_prefix
        name = name.lower()
        return self._named.get(name) or self._named.get(name.removeprefix(prefix), [])

    def require_named(self, name: str) -> list[int]:
        found = self.named(name)
        if not found:
            close = get_close_matches(name[:100].lower(), list(self._named), 1)
            advice = f"; did you mean '{close[0]}'?" if close else ""
            raise Unsupported(f"'{self.rules.target.name}' has no register '{name}'{advice}")
        return found

    def spelling(self, register: int) -> str:
        target = self.rules.target
        return target.assembly.syntax.register_prefix + target.registers[register].spellings[0]

    def banks(self, code: str) -> list[Bank]:
        """Of a constraint or a `{register}`; none if it is of another kind."""
        if code not in self._banks:
            self._banks[code] = self._find_banks(code)
        return self._banks[code]

    def _find_banks(self, code: str) -> list[Bank]:
        registers, classes = self._registers, self.rules.target.classes
        if code[0] == "{":
            by_size = sorted(classes, key=lambda each: -len(each.members))
            banks: list[Bank] = []
            for register in self.require_named(code[1:-1]):
                homes = [each for each in by_size if register in each.members]
                banks += [bank for home in homes for bank in self._of_class(home, [register])]
            if not banks:
                raise Unsupported(f"the register '{code[1:-1]}' cannot hold an operand")
            return banks
        if code in self.declared.registers:
            groups = [classes[number] for number in self.declared.registers[code].classes]
            banks = [b for each in groups for b in self._of_class(each, self._free(each.members))]
            if not banks:
                raise Incomplete(
                    f"the constraint '{code}' has no register that can hold a value",
                    f"{groups[0].name} needs members that are not reserved, and a type that "
                    "an instruction with a (load ...) pattern has",
                    place=groups[0].place,
                )
            return banks
        if code != "r" or self._is_declared(code):
            return []
        general = registers.overlapping(self._largest(registers.pointer))
        return [
            Bank(type, type, self._largest(type), tuple(self._largest(type)))
            for type in registers.integer_types
            if registers.allowed[type] & general
        ]

    def _largest(self, type: int) -> list[int]:
        allowed = self._registers.allowed[type]
        return [each for each in self._registers.orders[type] if allowed >> each & 1]

    def _free(self, members: Registers) -> list[int]:
        return [each for each in members if not self._registers.reserved >> each & 1]

    def _of_class(self, group: RegisterClass, firsts: list[int]) -> list[Bank]:
        types = [type for type in group.types if self._registers.holds(type)]
        scale = self.declared.scale
        if scale is None and any(is_scalable(type) for type in types):
            raise Incomplete(
                f"nothing says how wide the registers of {group.name} are",
                "name the instruction that tells with a VectorScale record",
            )
        least = 1 if scale is None else scale.least
        return [
            Bank(type, bit_width(type) * (least if is_scalable(type) else 1), firsts, group.members)
            for type in (types if firsts else [])
        ]

    def runs(self, bank: Bank, count: int, alignment: int) -> list[Registers]:
        """Each way to take so many consecutive registers."""
        if count == 1:
            return [(first,) for first in bank.firsts]
        by_position = {self._position(each): each for each in self._free(bank.members)}
        starts = [self._position(first) for first in bank.firsts]
        runs = [
            tuple([by_position.get(start + index, NONE) for index in range(count)])
            for start in starts
            if start % alignment == 0
        ]
        return [run for run in runs if NONE not in run]

    def _position(self, register: int) -> int:
        """Its encoding, or for one in memory, its address counted in such registers."""
        described = self.rules.target.registers[register]
        if described.address == NONE:
            return described.encoding
        return described.address // max(1, described.bits >> 3 + self.rules.unit_shift)

    # Memory

    def address(self, code: str) -> Address | None:
        if code not in self._addresses:
            if code in self.declared.memory:
                form = self.declared.memory[code]
                members = self._registers.class_members[form.base_class]
                self._addresses[code] = self._address(form.syntax, members, form.offsets)
            elif code == "m" and not self._is_declared(code):
                self._addresses[code] = self._usual_address()
        return self._addresses.get(code)

    def _address(self, syntax: str, members: int, offsets: Span) -> Address:
        order = self._registers.orders[self._registers.pointer]
        return Address(syntax, [each for each in order if members >> each & 1], offsets, members)

    def _usual_address(self) -> Address:
        pointer, printed = self._registers.pointer, self.rules.target.assembly.printed_forms
        for type in reversed(self._registers.integer_types):
            forms: list[Address] = []
            for rule in self.rules.candidates(operation_key(op.LOAD, type, pointer, type)):
                opcode = rule.emissions[0].opcode
                takes_symbol = any(shape.op == op.SYMBOL for shape in rule.root.walk())
                if len(rule.emissions) == len(opcode.parts) == len(opcode.use_allowed) == 1:
                    if not takes_symbol and opcode.parts[0].instruction.number in printed:
                        forms.append(self._address_of(opcode.parts[0], opcode.use_allowed[0]))
            forms = [form for form in forms if form.bases]
            if forms:
                return max(forms, key=lambda form: form.offsets.maximum - form.offsets.minimum)
        raise Incomplete(
            f"no load of {type_name(pointer)} shows how the constraint 'm' is written",
            'say so with: def : MemoryConstraint<"m", "{offset}({base})", class, least, most>;',
        )

    def _address_of(self, load: Part, members: int) -> Address:
        """Those operands of a load that hold its base and its offset."""
        text, offsets = "", Span(0, 0, 1)
        for piece in self.rules.target.assembly.printed_forms[load.instruction.number][-1].pieces:
            text += piece.text
            source = NONE if piece.operand == NONE else load.sources[piece.operand]
            if source == USE:
                text += "{base}"
            elif source == IMMEDIATE:
                text += "{offset}"
                field = load.instruction.operands[piece.operand].immediate
                if field is not None and not field.bias:
                    offsets = Span(field.minimum, field.maximum, field.step)
            elif source != NONE:
                text += ",,"  # the destination, which may follow the mnemonic without a comma
        operands = _OPERAND.findall(text if ",," in text else text.split(None, 1)[-1])
        syntax = ",".join([each for each in operands if "{base}" in each or "{offset}" in each])
        return self._address(syntax.strip(), members, offsets)


_known: Final[dict[str, Letters]] = {}


def letters_for(rules: Rules) -> Letters:
    if rules.target.key not in _known:
        _known[rules.target.key] = Letters(rules)
    return _known[rules.target.key]
