"""Give each tied input the register of its output, with a copy that coalescing often removes."""

from targetsmith.codegen.function import Function
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL, Instr, copy
from targetsmith.target.model import NONE


def untie(instr: Instr, code: list[Instr]) -> None:
    """Append an instruction, after the copies that it needs."""
    if instr.opcode.has_ties:
        for index, tie in enumerate(instr.opcode.ties):
            if tie != NONE and instr.uses[tie] != instr.defs[index]:
                code.append(copy(instr.defs[index], instr.uses[tie]))
                _read_the_copy(instr, index, tie)
    code.append(instr)


def _read_the_copy(instr: Instr, output: int, tie: int) -> None:
    """Wherever the instruction reads the original, which may then end at the copy."""
    opcode, original = instr.opcode, instr.uses[tie]
    instr.uses[tie] = instr.defs[output]
    if len(opcode.parts) == 1 and not opcode.early_defs:
        for index, allowed in enumerate(opcode.use_allowed):
            is_free = index not in opcode.ties and opcode.def_allowed[output] & ~allowed == 0
            if is_free and instr.uses[index] == original:
                instr.uses[index] = instr.defs[output]


def satisfy_ties(function: Function) -> None:
    if not any(instr.opcode.has_ties for block in function.blocks for instr in block.code):
        return
    last_uses = _last_uses(function)
    for block in function.blocks:
        code: list[Instr] = []
        for instr in block.code:
            if instr.opcode.has_ties and instr.opcode.is_commutative:
                tie = instr.opcode.ties[0]
                if not _ends(instr, tie, last_uses) and _ends(instr, 1 - tie, last_uses):
                    instr.uses.reverse()
            untie(instr, code)
        block.code = code


def _ends(instr: Instr, index: int, last_uses: dict[int, Instr]) -> bool:
    return last_uses.get(instr.uses[index]) is instr


def _last_uses(function: Function) -> dict[int, Instr]:
    """Of the registers that are used only in the block that defines them."""
    last: dict[int, Instr] = {}
    escaping: set[int] = set()
    for block in function.blocks:
        own = {merge.defs[0] for merge in block.merges}
        for merge in block.merges:
            escaping.update(merge.uses)
        for instr in block.code:
            for register in instr.uses:
                if register in own:
                    last[register] = instr
                elif register >= FIRST_VIRTUAL:
                    escaping.add(register)
            own.update(instr.defs)
    return {register: instr for register, instr in last.items() if register not in escaping}
