"""Keep values whole in vector registers, where other vectors are taken apart into scalars.

The seeds are the operands that a statement has in such a register, and all scalable values. From
them the property spreads through phis, selects and casts. Such a value is taken apart, once and
where it is defined, only if some other instruction uses it. Linear in the size of the function.
"""

from typing import Final, final

from targetsmith.codegen.allocate.moves import spill_slot
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.frame.scalable import vector_scale
from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.node import CHOICE, Node
from targetsmith.codegen.inline_asm.constraints import read_constraints
from targetsmith.codegen.inline_asm.letters import Letters
from targetsmith.codegen.inline_asm.options import Given, fitting_bank, members_of, operands_of
from targetsmith.codegen.inline_asm.values import Values, holder_of
from targetsmith.codegen.legalize.choices import branch_on_choices
from targetsmith.codegen.translate.scalars import truth
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import opcodes, types
from targetsmith.ir import values as ir
from targetsmith.target import operations as op
from targetsmith.target.types import VOID, is_scalable, is_vector

Holders = tuple[int, ...]
"""For each member of a structure, or for a value that is none: a vector type, or VOID."""
Members = list[list[Node]]

_RESIZING: Final = ("vector.insert", "vector.extract")


def _is_scalable(type: types.Type) -> bool:
    return any(member.scalable for member in members_of(type))


def _callee(instruction: ir.Instruction) -> ir.Value | None:
    is_call = opcodes.CALL <= instruction.opcode <= opcodes.CALLBR
    return instruction.operands[-1] if is_call else None


def _sources(instruction: ir.Instruction) -> list[ir.Value]:
    """The operands whose bits it may give as they are."""
    code, operands, callee = instruction.opcode, instruction.operands, _callee(instruction)
    if code == opcodes.PHI or code == opcodes.FREEZE or code == opcodes.BITCAST:
        return operands
    if code == opcodes.SELECT and operands[0].type.kind != types.VECTOR:
        return operands[1:]
    if isinstance(callee, ir.Function) and callee.intrinsic in _RESIZING:
        inner, index = operands[-3], operands[-2]  # clang keeps short masks in longer ones
        is_first = isinstance(index, ir.ConstantInt) and index.value == 0
        is_mask = inner.type.scalable and instruction.type.scalable and inner.type.element.bits == 1
        has_rest = inner is not operands[0] and operands[0].number >= 0
        return [inner] if is_first and is_mask and not has_rest else []
    return []


@final
class Vectors:
    def __init__(self, scope: Scope, source: ir.Function, letters: Letters) -> None:
        self._scope = scope
        self._b = scope.b
        self._letters = letters
        self.values = Values(scope)
        self._holders: dict[int, Holders] = {}
        """By the number of a value. Likewise the others."""
        self._members: dict[int, Members] = {}
        self._taken_apart: set[int] = set()
        self._phis: list[tuple[ir.Instruction, Members]] = []
        self._has_scalable_arguments = any(_is_scalable(each.type) for each in source.arguments)
        self.are_possible = any(is_vector(type) for type in scope.b.registers.orders)
        if self.are_possible:
            self._survey([each for block in source.blocks for each in block.instructions])

    # Which values are whole

    def _survey(self, instructions: list[ir.Instruction]) -> None:
        pending: list[tuple[ir.Value, Holders]] = []
        for each in instructions:
            callee = _callee(each)
            if isinstance(callee, ir.InlineAsm):
                pending += self._seeds(each, callee)
            elif _is_scalable(each.type):
                pending.append((each, self._own_holders(each.type)))
        if not pending:
            return
        users: dict[int, list[ir.Instruction]] = {}
        for each in instructions:
            for operand in each.operands:
                users.setdefault(operand.number, []).append(each)
        for value, holders in pending:
            if isinstance(value, ir.Instruction) and value.number not in self._holders:
                if any(holders):
                    self._holders[value.number] = holders
                    pending += self._neighbours(value, holders, users.get(value.number, []))
        for number in self._holders:
            if not all(self._takes_whole(user, number) for user in users.get(number, [])):
                self._taken_apart.add(number)

    def _seeds(self, call: ir.Instruction, asm: ir.InlineAsm) -> list[tuple[ir.Value, Holders]]:
        try:
            operands = operands_of(call, read_constraints(asm.constraints))
            holders = [self._wanted_holder(each, operands) for each in operands]
        except Unsupported:
            return []  # it is reported when the statement is translated
        pairs = list(zip(operands, holders, strict=True))
        seeds: list[tuple[ir.Value, Holders]] = [
            (call, tuple([holder for each, holder in pairs if each.value is None]))
        ]
        for each, holder in pairs:
            if each.value is not None and each.value.type.kind == types.VECTOR:
                seeds.append((each.value, (holder,)))
        return seeds

    def _wanted_holder(self, operand: Given, operands: list[Given]) -> int:
        code = self._letters.expand(operand.constraint.codes(0))[0]
        if code[0].isdigit() and int(code) < len(operands):
            code = self._letters.expand(operands[int(code)].constraint.codes(0))[0]
        bank = fitting_bank(self._scope, self._letters.banks(code), operand.type)
        return bank.type if bank is not None and is_vector(bank.type) else VOID

    def _neighbours(
        self, value: ir.Instruction, holders: Holders, users: list[ir.Instruction]
    ) -> list[tuple[ir.Value, Holders]]:
        """A scalar is not made whole for the sake of what it flows to."""
        found: list[tuple[ir.Value, Holders]] = []
        if value.type.kind == types.VECTOR:
            found += [(each, holders) for each in _sources(value)]
        for user in users:
            if user.opcode == opcodes.EXTRACTVALUE and value.type.kind == types.STRUCT:
                found.append((user, (holders[user.indices[0]],)))
            elif value in _sources(user):
                found.append((user, holders))
        return found

    def _takes_whole(self, user: ir.Instruction, number: int) -> bool:
        if user.opcode == opcodes.STORE:
            return user.operands[1].number != number and self._is_plain_access(user)
        if user.opcode == opcodes.EXTRACTVALUE:
            return len(user.indices) == 1
        if isinstance(_callee(user), ir.InlineAsm):
            return all(
                value.number != number or value.type.kind != types.POINTER
                for value in user.operands
            )
        is_condition = user.opcode == opcodes.SELECT and user.operands[0].number == number
        return user.number in self._holders and bool(_sources(user)) and not is_condition

    def _is_plain_access(self, access: ir.Instruction) -> bool:
        type = access.type if access.opcode == opcodes.LOAD else access.operands[0].type
        return access.ordering == opcodes.NOT_ATOMIC and type.kind <= types.VECTOR

    # Values

    def members(self, value: ir.Value) -> Members:
        """In whichever form they have."""
        if value.number in self._members:
            return self._members[value.number]
        flat, found, start = self._scope.flat(value), [], 0
        for member in members_of(value.type):
            found.append(flat[start : start + len(self._scope.scalars(member))])
            start += len(found[-1])
        return found

    def define(self, value: ir.Value, members: Members) -> None:
        holders = self._holders.get(value.number)
        if holders is not None:
            self._members[value.number] = self._converted(members, value.type, holders)
        if holders is None or value.number in self._taken_apart:
            scalars = self._converted(members, value.type, self._own_holders(value.type))
            self._scope.define(value, [node for member in scalars for node in member])

    def _own_holders(self, type: types.Type) -> Holders:
        return tuple([self._scope.holder(member) for member in members_of(type)])

    def _converted(self, members: Members, type: types.Type, holders: Holders) -> Members:
        return [
            self.values.convert(members[index], member, holders[index])
            for index, member in enumerate(members_of(type))
        ]

    # Instructions

    def translate(self, instruction: ir.Instruction) -> bool:
        """Whether this was an instruction on whole vectors, and is now done."""
        code, operands, callee = instruction.opcode, instruction.operands, _callee(instruction)
        holders = self._holders.get(instruction.number)
        if isinstance(callee, ir.Function) and callee.intrinsic == "vscale":
            scale = self._b.resize(vector_scale(self._b), instruction.type.bits)
            self._scope.define(instruction, [scale])
        elif code == opcodes.ALLOCA and self._scope.holder(instruction.element_type):
            self._allocate(instruction)
        elif code == opcodes.EXTRACTVALUE and self._is_from_whole(instruction):
            self.define(instruction, [self.members(operands[0])[instruction.indices[0]]])
        elif code == opcodes.STORE and self._is_from_whole(instruction):
            value, address = self.members(operands[0])[0], self._scope.node(operands[1])
            self.values.store(value, operands[0].type, address, instruction.alignment)
        elif holders is not None and code == opcodes.LOAD and self._is_whole_load(instruction):
            address, type = self._scope.node(operands[0]), instruction.type
            volatile = instruction.flags & opcodes.VOLATILE != 0
            loaded = self.values.load(type, holders[0], address, instruction.alignment, volatile)
            self.define(instruction, [loaded])
        elif holders is not None and _sources(instruction):
            self._pass_on(instruction, holders)
        else:
            is_intrinsic = isinstance(callee, ir.Function) and bool(callee.intrinsic)
            if is_intrinsic or (callee is None and code != opcodes.RET):
                _refuse_scalable(instruction)
            return False
        return True

    def _is_from_whole(self, instruction: ir.Instruction) -> bool:
        source = instruction.operands[0]
        if _is_scalable(source.type):
            return self._takes_whole(instruction, source.number)
        if source.number not in self._members or not self._takes_whole(instruction, source.number):
            return False
        is_store = instruction.opcode == opcodes.STORE
        return not is_store or source.number not in self._taken_apart

    def _is_whole_load(self, load: ir.Instruction) -> bool:
        is_wanted_whole = load.type.scalable or load.number not in self._taken_apart
        return is_wanted_whole and self._is_plain_access(load)

    def _allocate(self, alloca: ir.Instruction) -> None:
        b, count = self._b, alloca.operands[0]
        if not isinstance(count, ir.ConstantInt) or count.value != 1 or alloca.block.number:
            raise Unsupported("an alloca of scalable vectors must be of one, in the entry block")
        slot = spill_slot(b.function, b.registers, self._scope.holder(alloca.element_type))
        self._scope.define(alloca, [b.frame(slot)])

    def _pass_on(self, instruction: ir.Instruction, holders: Holders) -> None:
        scope, b, type = self._scope, self._b, instruction.type
        if instruction.opcode == opcodes.PHI:
            parts = [
                [holder] if holder else [scope.type_of(s.type) for s in scope.scalars(member)]
                for holder, member in zip(holders, members_of(type), strict=True)
            ]
            members = [[b.phi(b.block, part) for part in member] for member in parts]
            self._phis.append((instruction, members))
            self.define(instruction, members)
            return
        sources = [
            self._converted(self.members(each), each.type, holders)
            for each in _sources(instruction)
        ]
        if len(sources) == 2:
            flag = truth(b, scope.node(instruction.operands[0]))
            test = [flag, b.constant(flag.type, 0)]
            choices = [
                Node(CHOICE, yes.type, [*test, yes, no], op.NE)
                for first, second in zip(sources[0], sources[1], strict=True)
                for yes, no in zip(first, second, strict=True)
            ]
            phis = branch_on_choices(b, choices)
            sources = [[[phis.pop(0) for _ in member] for member in sources[0]]]
        self.define(instruction, sources[0])

    def has_scalable_values(self) -> bool:
        held = [each for holders in self._holders.values() for each in holders]
        return self._has_scalable_arguments or any(is_scalable(each) for each in held)

    def fill_phis(self, blocks: list[Block]) -> None:
        """`blocks` are those at which the blocks of the IR start."""
        for phi, members in self._phis:
            incoming = {block.number: phi.operands[n] for n, block in enumerate(phi.blocks)}
            holders = tuple([holder_of(member) for member in members])
            for predecessor in blocks[phi.block.number].predecessors:
                self._b.enter(predecessor)
                given = self._converted(
                    self.members(incoming[predecessor.origin]), phi.type, holders
                )
                for member, nodes in zip(members, given, strict=True):
                    for part, node in zip(member, nodes, strict=True):
                        part.args.append(node)


def _refuse_scalable(instruction: ir.Instruction) -> None:
    involved = [instruction.type, instruction.element_type]
    for type in involved + [operand.type for operand in instruction.operands]:
        if _is_scalable(type):
            callee = _callee(instruction)
            name = opcodes.OPCODE_NAMES[instruction.opcode]
            if isinstance(callee, ir.Function) and callee.intrinsic:
                name = f"llvm.{callee.intrinsic}"
            raise Unsupported(f"'{name}' on the scalable vector type {type!r} is not supported")
