"""Write a design as TableGen: its pattern, and a whole instruction around that.

Only the prelude's classes and the description's register classes are used, so the text can follow
any description. Where the word has no room for the result, that shares the last input's register.
"""

import re
from collections.abc import Sequence
from itertools import product
from typing import Final, NamedTuple, final

from targetsmith.mc.encoding.fields import encoded_width
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_VARIABLE, Instruction, Operand, RegisterClass
from targetsmith.target.target import Target
from targetsmith.target.types import VOID, bit_width, type_name, unsigned
from targetsmith.workbench.compare.encodings import Encoding, Encodings, Need
from targetsmith.workbench.compare.ranking import Design
from targetsmith.workbench.compare.trees import IMMEDIATE, Tree
from targetsmith.workbench.opcode_space import Region, bits_of

MOST_WORDS_IN_A_NAME: Final = 4
_RESULT: Final = "rd"
_NARROW_ACCESSES: Final = {
    op.LOAD: "extload", op.SEXTLOAD: "sextload", op.ZEXTLOAD: "zextload", op.STORE: "truncstore",
}  # fmt: skip


class Definition(NamedTuple):
    name: str
    pattern: str
    text: str
    """Empty if there is no room for it."""
    region: Region | None


class _Operand(NamedTuple):
    name: str
    kind: str
    bits: int

    def __str__(self) -> str:
        return f"{self.kind}:${self.name}"


class _Branch(NamedTuple):
    instruction: Instruction
    destination: Operand
    """It keeps its place in a new branch, so that the same relocation serves."""


@final
class Definer:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._encodings = Encodings(target)
        self._names = {each.name.lower() for each in target.instructions}
        self._names |= {each.name.lower() for each in target.registers}
        self._names |= {each.name.lower() for each in target.classes}
        self._names |= {mnemonic.lower() for mnemonic in target.assembly.mnemonics}

    def define(self, design: Design, others: Sequence[Definition] = ()) -> Definition:
        """Its name and its encoding differ from those of the others."""
        tree, name = design.tree, self._name(design.tree, others)
        types = {leaf.detail: leaf.type for leaf in tree.leaves(op.VALUE)}
        inputs = [self._register(f"rs{n + 1}", type) for n, type in sorted(types.items())]
        outputs = [] if tree.type == VOID else [self._register(_RESULT, tree.type)]
        numbers = [
            _Operand(f"imm{n + 1}", f"{name.lower()}_imm{n + 1}", each.bits)
            for n, each in enumerate(design.immediates)
        ]
        pattern = _dag(tree, {op.VALUE: inputs, IMMEDIATE: numbers})
        pattern = f"(set {outputs[0]}, {pattern})" if outputs else pattern
        needs, widths, flags = [Need(each.bits) for each in numbers], self._encodings.widths, []
        if tree.operation == op.BRCC:
            model, label = self._branch()
            numbers.append(_Operand("to", label.kind, encoded_width(label.fields)))
            needs.append(Need(numbers[-1].bits, [label.fields], is_movable=False))
            widths = [model.width]
            flags = ["isBranch", "isTerminator", *["hasDelaySlot"] * model.has_delay_slot]

        taken = [each.region for each in others if each.region is not None]
        can_tie = bool(outputs) and outputs[0].kind == inputs[-1].kind
        for width, tied in product(widths, ([], inputs[-1:])[: 1 + can_tie]):
            registers = [each for each in outputs + inputs if each not in tied]
            encoding = self._encoded(registers, needs, width, taken)
            if encoding is not None:
                lines = [
                    f"let OutOperandList = {_list('outs', outputs)};",
                    f"let InOperandList = {_list('ins', inputs + numbers)};",
                    f'let AsmString = "{name.lower()}\\t{_syntax(registers + numbers)}";',
                    f"let Pattern = [{pattern}];",
                    *[f'let Constraints = "${_RESULT} = ${each.name}";' for each in tied],
                    *[f"let {flag} = true;" for flag in flags],
                    f"let Size = {width // self._target.code_space.unit_bits};",
                    *_bits(registers + numbers, encoding),
                ]
                text = _records(name, design, numbers, lines)
                return Definition(name, pattern, text, encoding.region)
        return Definition(name, pattern, "", None)

    def _name(self, tree: Tree, others: Sequence[Definition]) -> str:
        words = [_word(node) for node in tree.nodes() if node.children]
        stem = "_".join(list(dict.fromkeys(words))[-MOST_WORDS_IN_A_NAME:])
        stem = stem if "_" in stem else f"{stem}_{len(words)}" if words[1:] else f"new_{stem}"
        used = self._names | {each.name.lower() for each in others}
        name, number = stem, 1
        while name in used:
            number += 1
            name = f"{stem}_{number}"
        return name.upper()

    def _register(self, name: str, type: int) -> _Operand:
        def merit(each: RegisterClass) -> tuple[bool, bool, int]:
            return type in each.types, each.allocatable, len(each.members)

        chosen = max(self._target.classes, key=merit)
        highest = max([self._target.registers[member].encoding for member in chosen.members])
        return _Operand(name, chosen.name, max(highest.bit_length(), 1))

    def _branch(self) -> _Branch:
        """One to take after. A chain ends in a branch only if there is such a one."""
        return next(
            _Branch(instruction, instruction.operands[instruction.output_count + index])
            for pattern in self._target.selection.patterns
            if pattern.roots[0].operation == op.BRCC and len(pattern.steps) == 1
            if not (
                instruction := self._target.instructions[pattern.steps[0].instruction]
            ).is_pseudo
            for index, argument in enumerate(pattern.steps[0].arguments)
            if argument[:2] == (FROM_VARIABLE, pattern.destination_slot)
        )

    def _encoded(
        self, registers: list[_Operand], others: list[Need], width: int, taken: list[Region]
    ) -> Encoding | None:
        needs = [self._encodings.register(width, r.bits, r.name == _RESULT) for r in registers]
        return self._encodings.find(width, needs + others, taken)


def _list(operator: str, operands: list[_Operand]) -> str:
    return f"({operator} {', '.join(map(str, operands))})" if operands else f"({operator})"


def _syntax(operands: list[_Operand]) -> str:
    return ", ".join([f"${each.name}" for each in operands])


def _span(low: int, width: int) -> str:
    return f"{{{low + width - 1}-{low}}}" if width > 1 else f"{{{low}}}"


def _bits(operands: list[_Operand], encoding: Encoding) -> list[str]:
    region = encoding.region
    parts: dict[int, str] = {}
    for operand, layout in zip(operands, encoding.layouts, strict=True):
        for start, low, width in layout:
            piece = "" if width == operand.bits else _span(start, width)
            parts[low] = f"{_span(low, width)} = {operand.name}{piece}"
    for low in bits_of(region.mask & ~(region.mask << 1)):
        width = bits_of(~(region.mask >> low) & (2 << region.width) - 1)[0]
        parts[low] = f"{_span(low, width)} = 0b{unsigned(region.bits >> low, width):0{width}b}"
    declared = [f"bits<{each.bits}> {each.name};" for each in operands]
    assigned = [f"let Inst{parts[low]};" for low in sorted(parts, reverse=True)]
    return [" ".join([*declared, f"bits<{region.width}> Inst;"]), *assigned]


def _records(name: str, design: Design, immediates: list[_Operand], lines: list[str]) -> str:
    text = ""
    for leaf in sorted(design.tree.leaves(IMMEDIATE), key=lambda each: each.detail):
        is_signed, bits = design.immediates[leaf.detail]
        base = f"{'Signed' if is_signed else 'Unsigned'}Immediate<{type_name(leaf.type)}, {bits}>"
        text += f"def {immediates[leaf.detail].kind} : {base};\n"
    cost = f", Cycles<{design.cycles}>" if design.cycles != 1 else ""
    body = "".join([f"  {line}\n" for line in lines])
    return f"{text}def {name} : Instruction{cost} {{\n{body}}}\n"


def _word(node: Tree) -> str:
    code = node.operation % op.NARROW
    if code in (op.SETCC, op.BRCC):
        return ("set" if code == op.SETCC else "br") + op.condition_name(node.detail)
    return re.sub("^[sz]ext(?=load)|_inreg|cc$", "", op.NAMES[code])


def _dag(node: Tree, leaves: dict[int, list[_Operand]]) -> str:
    code, type, detail, children = node
    if code in leaves:
        return str(leaves[code][detail])
    if code == op.CONSTANT:
        return str(detail) if detail < 256 else hex(detail)
    parts, typed = [_dag(child, leaves) for child in children], type_name(type)
    name = op.NAMES[code % op.NARROW]
    if code - op.NARROW in (op.ADD, op.SUB, op.MUL):
        return f"(sext_inreg ({name} {', '.join(parts)}), i{detail})"
    if code >= op.NARROW:
        narrowed = [
            part if child.operation == op.CONSTANT else f"(i{detail} (trunc {part}))"
            for child, part in zip(children, parts, strict=True)
        ]
        return f"(sext (i{detail} ({name} {', '.join(narrowed)})))"
    if code in (op.SETCC, op.BRCC):
        test = f"(set{op.condition_name(detail)} {', '.join(parts)})"
        if code == op.SETCC:
            return f"({typed} {test})"
        return f"(brcond ({type_name(children[0].type)} {test}), bb:$to)"
    if code == op.SELECTCC:
        parts.append(f"SET{op.condition_name(detail).upper()}")
    elif code == op.SEXT_INREG:
        parts.append(f"i{detail}")
    elif code in _NARROW_ACCESSES and detail != bit_width(type or children[0].type):
        name = f"{_NARROW_ACCESSES[code]}i{detail}"
    return f"({name} {', '.join(parts)})"
