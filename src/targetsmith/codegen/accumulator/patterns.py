"""Patterns on registers in memory, derived from those on working registers.

A load from a fixed address can as well read a register that lies there, and a store can write one.
What a pattern wants in a working register is loaded before it, and its result is stored after it.
So `a = a + memory[k]` gives an addition of any two registers to a third. Each such sequence is one
pseudo instruction, within which alone the working registers are in use: selection and allocation
see an ordinary CPU. `accumulator.expansion` takes the pseudos apart again.
"""

from typing import Final, final

from targetsmith.codegen.accumulator.moves import (
    FROM_LOW_HALF,
    Moves,
    extremes,
)
from targetsmith.codegen.accumulator.pseudos import Pseudo, Pseudos, leaves
from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.registers import RegisterFile
from targetsmith.target import operations as op
from targetsmith.target import snippets
from targetsmith.target.model import FROM_NUMBER, FROM_STEP, FROM_VARIABLE, NONE, Argument
from targetsmith.target.selection import Match, Pattern, named_registers
from targetsmith.target.target import Target

_CHAINS: Final = {op.ADD: (op.ADDC, op.ADDE), op.SUB: (op.SUBC, op.SUBE)}


@final
class _Variant:
    """A tree to match, and what its slots now hold where that is not what the steps take."""

    def __init__(self, root: Match, in_memory: dict[int, int]) -> None:
        self.root = root
        self.in_memory = in_memory
        """By slot, the type of the register that takes the place of an address."""
        self.result = NONE
        """The slot of an address that is now that of the result."""
        self.numbers: dict[int, Argument] = {}
        """By slot, the constant that takes the place of an index."""


@final
class Deriver:
    def __init__(self, target: Target, registers: RegisterFile, pseudos: Pseudos) -> None:
        self._target = target
        self._registers = registers
        self._pseudos = pseudos
        self._moves = Moves(target, registers, list(target.selection.patterns))

    def patterns(self, given: list[Pattern]) -> list[Pattern]:
        """In the order of those given, after those on pairs."""
        if not self._moves.classes:
            return given
        self._check_conventions()
        derived: list[Pattern] = []
        for pattern in given:
            variants = self._variants(pattern) if len(pattern.roots) == 1 else []
            found = [self._derive(pattern, variant) for variant in variants]
            if not self._uses_working_registers(pattern):
                derived.append(pattern)
            derived += [each for each in found if each is not None]
        return self._on_pairs(derived) + derived

    def _check_conventions(self) -> None:
        abi, host = self._target.abi, self._target.host_calls
        named = named_registers(abi.arguments.actions + abi.results.actions)
        if host is not None:
            named += [host.number_register, host.result_register, *host.argument_registers]
        working = self._registers.overlapping(self._moves.all_working)
        for register in named:
            if working >> register & 1:
                raise Incomplete(
                    f"no value can be passed in {self._registers.names[register]}",
                    "every copy goes through such a register: name those in memory instead",
                )

    def _uses_working_registers(self, pattern: Pattern) -> bool:
        return any(
            operand.register_class in self._moves.working
            for step in pattern.steps
            for operand in self._target.instructions[step.instruction].operands
        )

    # The trees

    def _variants(self, pattern: Pattern) -> list[_Variant]:
        """With all loads that can be as registers, and with those of symbols left as they are."""
        root = pattern.roots[0]
        found: list[_Variant] = []
        for keeps_symbols in (False, True):
            in_memory: dict[int, int] = {}
            children = [self._tree(pattern, c, in_memory, keeps_symbols) for c in root.children]
            variant = _Variant(self._opened(root)._replace(children=tuple(children)), in_memory)
            if not found or in_memory != found[0].in_memory:
                found.append(variant)
        if root.operation in (op.LOAD, op.STORE) and self._moves.reaches_registers(pattern, root):
            found = self._whole_accesses(pattern, found)
        found += [each for variant in found for each in self._with_fixed_index(variant)]
        is_needed = self._uses_working_registers(pattern)
        return [each for each in found if is_needed or each.in_memory]

    def _tree(
        self, pattern: Pattern, match: Match, in_memory: dict[int, int], keeps_symbols: bool
    ) -> Match:
        if match.operation == op.LOAD and self._moves.reaches_registers(pattern, match):
            address = match.children[0]
            if not keeps_symbols or address.operation != op.SYMBOL:
                in_memory[address.slot] = match.type
                return _leaf(op.VALUE, match.type, address.slot)
        children = [self._tree(pattern, c, in_memory, keeps_symbols) for c in match.children]
        return self._opened(match)._replace(children=tuple(children))

    def _opened(self, match: Match) -> Match:
        is_working = match.operation == op.VALUE and match.value in self._moves.working
        return match._replace(value=None) if is_working else match

    def _whole_accesses(self, pattern: Pattern, found: list[_Variant]) -> list[_Variant]:
        """A load becomes a copy, and a store an instruction whose result is what it stores."""
        root, first = pattern.roots[0], found[0]
        slot, stored = root.children[-1].slot, first.root.children[0]
        if root.operation == op.LOAD:
            return [*found, _Variant(_leaf(op.VALUE, root.type, slot), {slot: root.type})]
        plain = [each for each in found if slot not in each.in_memory]
        if root.children[0].operation == op.VALUE and stored.value is None:
            return plain
        variant = _Variant(stored, {**first.in_memory, slot: stored.type})
        variant.result = slot
        return [*plain, variant]

    def _with_fixed_index(self, variant: _Variant) -> list[_Variant]:
        """An access at a register plus a narrow index also serves for a constant, and for none."""
        root = variant.root
        if not op.LOAD <= root.operation <= op.STORE or root.children[-1].operation != op.ADD:
            return []
        base, widened = root.children[-1].children
        if base.operation != op.VALUE or widened.operation not in (op.ZEXT, op.SEXT):
            return []
        index = widened.children[0]
        if index.operation != op.VALUE or index.slot in variant.in_memory:
            return []
        least = 0 if widened.operation == op.ZEXT else -1 << index.type - 1
        bounds = (snippets.IN_RANGE, 0, least, least + (1 << index.type) - 1)
        test = snippets.Snippet((snippets.ARGUMENT, 0, 0, 0, *bounds))
        offset = _leaf(op.CONSTANT, base.type, index.slot)._replace(tests=(test,))
        found: list[_Variant] = []
        for address, number in (
            (root.children[-1]._replace(children=(base, offset)), (FROM_VARIABLE, index.slot)),
            (base, (FROM_NUMBER, 0)),
        ):
            access = root._replace(children=(*root.children[:-1], address))
            found.append(_Variant(access, variant.in_memory))
            found[-1].numbers = {index.slot: Argument(*number)}
        return found

    # The instructions

    def _derive(self, pattern: Pattern, variant: _Variant) -> Pattern | None:
        moves, root = self._moves, variant.root
        parts = [self._target.instructions[step.instruction] for step in pattern.steps]
        writers = [index for index, part in enumerate(parts) if part.output_count]
        stored = {half.value: FROM_LOW_HALF + n for n, half in enumerate(pattern.halves)}
        if root.type and variant.result == NONE and writers and not stored:
            stored = {writers[-1]: FROM_VARIABLE}
        pseudo = Pseudo(self._target, moves)
        if root.type and not pseudo.declare_result(root.type, parts, list(stored)):
            return None
        for index, step in enumerate(pattern.steps):
            part = parts[index]
            arguments: list[Argument] = []
            for operand, given in zip(part.operands[part.output_count :], step.arguments):  # noqa: B905
                slot = given.value if given.source == FROM_VARIABLE else NONE
                if given.source == FROM_STEP:
                    arguments.append(pseudo.output_of(given.value, operand))
                elif slot != NONE and slot == variant.result:
                    arguments.append(pseudo.in_place(given, _mentions(root, slot)))
                elif slot in variant.in_memory:
                    arguments.append(pseudo.memory_input(given, variant.in_memory[slot]))
                else:
                    arguments.append(pseudo.input(operand, given, variant.numbers.get(slot)))
            pseudo.add(part, arguments, stored.get(index, NONE), root)
        if op.ADDC <= root.operation <= op.SRLE:
            pseudo.make_link(root.children[0].slot)
        if not pseudo.is_sound():
            return None
        step = self._pseudos.finish(pseudo)
        return pattern._replace(roots=(root,), steps=(step,), halves=())

    def _on_pairs(self, derived: list[Pattern]) -> list[Pattern]:
        """Pointers are copied, made, added and subtracted whole, which keeps them in pairs."""
        pointer, found = self._registers.pointer, []
        if pointer not in self._moves.classes or not self._registers.has_halves(pointer):
            return []
        for kind in (op.VALUE, op.CONSTANT):
            operands = (_leaf(op.VALUE, pointer, 0), _leaf(kind, pointer, 1))
            wanted = [(_leaf(kind, pointer, 0), kind, kind)] + [
                (_leaf(code, pointer, NONE)._replace(children=operands), first, second)
                for code, (first, second) in _CHAINS.items()
            ]
            for root, first, second in wanted:
                low, high = (
                    self._on_half(derived, first, root),
                    self._on_half(derived, second, root),
                )
                if low is not None and high is not None:
                    step = self._pseudos.on_pairs(self._moves, low, high, root)
                    found.append(Pattern((root,), (step,), 2, NONE, 0, low.place))
        return found

    def _on_half(self, derived: list[Pattern], code: int, whole: Match) -> Pattern | None:
        """The cheapest for an operation on halves that takes any operands like those of `whole`."""
        half, kinds, found = whole.type // 2, [leaf.operation for leaf in leaves(whole)], []
        for pattern in derived:
            root = pattern.roots[0]
            if root.operation == code and root.type == half and self._pseudos.is_plain(pattern):
                own = leaves(root)
                if [n.operation for n in own] == kinds and len({n.slot for n in own}) == len(own):
                    last = own[-1]
                    if kinds[-1] == op.VALUE or self._pseudos.takes_all(
                        pattern, last, extremes(half)
                    ):
                        found.append(pattern)
        return min(found, key=self._pseudos.cost, default=None)


def _leaf(code: int, type: int, slot: int) -> Match:
    return Match(code, type, 0, (), slot, None, (), False)


def _mentions(match: Match, slot: int) -> bool:
    return match.slot == slot or any(_mentions(child, slot) for child in match.children)
