"""The basic blocks of a function's machine code, and the registers that are live after each.

The instructions' semantics say which ones jump and where. Calls, returns and indirect jumps are
taken to read nothing but their operands, so a value may seem dead that is not. That costs no more
than a candidate which the compiler then fails to select.
"""

from typing import NamedTuple, cast, final

from targetsmith.mc.encoding.sizing import Sizer
from targetsmith.target import semantics
from targetsmith.target.model import NONE, Instruction
from targetsmith.target.semantics import Effect, all_effects, all_values
from targetsmith.target.target import Target
from targetsmith.workbench.compare.code import Body


class Operation(NamedTuple):
    """An instruction at its address, in its uncompressed form."""

    address: int
    instruction: Instruction
    operands: list[int]
    reads: list[int]
    writes: list[int]
    """Its outputs first."""


@final
class Block:
    def __init__(self) -> None:
        self.code: list[Operation] = []
        self.successors: list[int] = []
        """Their addresses."""
        self.calls = False
        self.live_out = 0
        """Register units, as a bit set."""


@final
class BlockFinder:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._sizer = Sizer(target)
        self.units = [sum([1 << unit for unit in each.units]) for each in target.registers]
        """By register, as a bit set."""
        abi = target.abi
        self._preserved = self._units_of(
            [each.number for each in target.registers if abi.preserved >> each.number & 1]
        )

    def blocks(self, body: Body) -> list[Block]:
        addresses, code = list(body), []
        for address, found in body.items():
            whole = self._sizer.uncompressed(found)
            code.append(
                self._operation(address, whole.instruction, cast("list[int]", whole.operands))
            )
        exits: dict[int, tuple[list[int], bool]] = {}
        for index, operation in enumerate(code):
            last = min(index + operation.instruction.has_delay_slot, len(code) - 1)
            leaving = self._exit(operation, addresses[last + 1 : last + 2])
            if leaving is not None:
                exits[last] = leaving
        leaders = {address for successors, _ in exits.values() for address in successors}
        blocks: dict[int, Block] = {}
        block = Block()
        for index, operation in enumerate(code):
            block.code.append(operation)
            following = addresses[index + 1 : index + 2]
            if index in exits or not following or following[0] in leaders:
                block.successors, block.calls = exits.get(index, (following, False))
                blocks[block.code[0].address], block = block, Block()
        self._find_live(blocks)
        return list(blocks.values())

    def _operation(self, address: int, instruction: Instruction, operands: list[int]) -> Operation:
        reads = list(instruction.implicit_uses)
        writes: list[int] = []
        for index, operand in enumerate(instruction.operands):
            if operand.register_class != NONE:
                (writes if index < instruction.output_count else reads).append(operands[index])
        return Operation(
            address, instruction, operands, reads, [*writes, *instruction.implicit_defs]
        )

    def _exit(self, operation: Operation, following: list[int]) -> tuple[list[int], bool] | None:
        """Where a jump may lead, and whether it is a call."""
        meaning = self._target.semantics.meanings.get(operation.instruction.number)
        effects = all_effects(meaning.effects) if meaning else []
        jump = next(filter(_is_jump, effects), None)
        if meaning is None or jump is None:
            return None
        if any(self._links(effect, operation) for effect in effects):
            return following, True
        successors = [] if jump in meaning.effects else following.copy()
        if jump.values[1].operation == semantics.OPERAND:
            index = jump.values[1].detail
            kind = operation.instruction.operands[index].immediate
            if kind is not None:
                origin = operation.address + kind.pc_offset if kind.pc_relative else 0
                successors.append(origin + operation.operands[index])
        return successors, False

    def _links(self, effect: Effect, operation: Operation) -> bool:
        if effect.kind != semantics.SET or _is_jump(effect):
            return False
        place, value = effect.values
        if place.operation == semantics.OPERAND:
            if self._target.registers[operation.operands[place.detail]].constant is not None:
                return False
        return any(v.operation in (semantics.PC, semantics.NEXT_PC) for v in all_values([value]))

    def _find_live(self, blocks: dict[int, Block]) -> None:
        needs, keeps = dict.fromkeys(blocks, 0), dict.fromkeys(blocks, -1)
        for start, block in blocks.items():
            for operation in reversed(block.code):
                kept = ~self._units_of(operation.writes)
                needs[start] = needs[start] & kept | self._units_of(operation.reads)
                keeps[start] &= kept
        has_changed = True
        while has_changed:
            has_changed = False
            for start, block in reversed(blocks.items()):
                for successor in block.successors:
                    block.live_out |= needs.get(successor, 0)
                if block.calls:
                    block.live_out &= self._preserved
                more = block.live_out & keeps[start] & ~needs[start]
                needs[start] |= more
                has_changed |= more != 0

    def _units_of(self, registers: list[int]) -> int:
        units = 0
        for register in registers:
            units |= self.units[register]
        return units


def _is_jump(effect: Effect) -> bool:
    return effect.kind == semantics.SET and effect.values[0].operation == semantics.PC
