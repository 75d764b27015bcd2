"""The types that each instruction accepts and gives, as far as they depend on it alone.

The number of operands is taken to be right, as the grammar ensures.
"""

from targetsmith.ir import opcodes as op
from targetsmith.ir.types import (
    ARRAY,
    FLOAT,
    I1,
    I32,
    INTEGER,
    OPAQUE,
    POINTER,
    STRUCT,
    TOKEN,
    VECTOR,
    Type,
    with_scalar,
)
from targetsmith.ir.values import ConstantAggregate, ConstantInt, ConstantZero, Instruction, Value


def result_type(instruction: Instruction) -> Type:
    """The type that the operands imply, or else the one it has. Nonsense for wrong operands."""
    opcode, operands = instruction.opcode, instruction.operands
    first = operands[0].type
    if opcode == op.GETELEMENTPTR:
        for operand in operands:
            if operand.type.kind == VECTOR:
                return with_scalar(operand.type, first.scalar)
        return first
    if opcode == op.SELECT:
        return operands[1].type
    if opcode == op.ICMP or opcode == op.FCMP:
        return with_scalar(first, I1)
    if opcode == op.EXTRACTVALUE:
        return member_type(first, instruction.indices) or OPAQUE
    if opcode == op.EXTRACTELEMENT:
        return first.scalar
    if op.TRUNC <= opcode <= op.ADDRSPACECAST or opcode == op.SHUFFLEVECTOR:
        return instruction.type
    return first


def member_type(type: Type, indices: list[int]) -> Type | None:
    """The part of an aggregate that `extractvalue` and `insertvalue` name, if it has one."""
    for index in indices:
        if type.kind == STRUCT and index < len(type.members):
            type = type.members[index]
        elif type.kind == ARRAY and index < type.count:
            type = type.element
        else:
            return None
    return type


def field_number(index: Value) -> int:
    """The field of a structure that an index of `getelementptr` names, or else -1."""
    if index.type.scalar is not I32:
        return -1
    if isinstance(index, ConstantInt):
        return index.value
    if isinstance(index, ConstantAggregate):
        lanes = {field_number(lane) for lane in index.elements}
        return lanes.pop() if len(lanes) == 1 else -1
    return 0 if isinstance(index, ConstantZero) else -1


def type_fault(instruction: Instruction) -> str:
    """What is wrong with the types of an instruction other than a call; empty if nothing is."""
    opcode = instruction.opcode
    if opcode <= op.FREM or opcode == op.ICMP or opcode == op.FCMP or opcode == op.FNEG:
        return _arithmetic_fault(instruction)
    if opcode <= op.ADDRSPACECAST:
        source, target = instruction.operands[0].type, instruction.type
        if _can_convert(opcode, source, target):
            return ""
        return f"'{op.OPCODE_NAMES[opcode]}' cannot convert '{source}' to '{target}'"
    if opcode == op.GETELEMENTPTR:
        return _address_fault(instruction)
    if opcode <= op.SHUFFLEVECTOR:
        return _computation_fault(instruction)
    if opcode <= op.LANDINGPAD:
        return _memory_fault(instruction)
    return _terminator_fault(instruction)


def _needs(instruction: Instruction, what: str, found: Type) -> str:
    return f"'{op.OPCODE_NAMES[instruction.opcode]}' needs {what}, not '{found}'"


def _same_shape(first: Type, second: Type) -> bool:
    if first.kind != VECTOR or second.kind != VECTOR:
        return first.kind != VECTOR and second.kind != VECTOR
    return first.count == second.count and first.scalable == second.scalable


def _arithmetic_fault(instruction: Instruction) -> str:
    opcode = instruction.opcode
    type = instruction.operands[0].type
    kind = type.scalar.kind
    if instruction.operands[-1].type is not type:
        return _needs(instruction, f"a second '{type}'", instruction.operands[-1].type)
    if opcode <= op.XOR:
        return "" if kind == INTEGER else _needs(instruction, "integers", type)
    if opcode == op.ICMP:
        is_comparable = kind == INTEGER or kind == POINTER
        return "" if is_comparable else _needs(instruction, "integers or pointers", type)
    return "" if kind == FLOAT else _needs(instruction, "floats", type)


def _can_convert(opcode: int, source: Type, target: Type) -> bool:
    old, new = source.scalar, target.scalar
    if opcode == op.BITCAST and old.kind != POINTER:
        old_bits, new_bits = old.bits * max(source.count, 1), new.bits * max(target.count, 1)
        return old_bits == new_bits != 0 and source.scalable == target.scalable
    if not _same_shape(source, target):
        return False
    if opcode <= op.FPEXT:
        kind = INTEGER if opcode <= op.SEXT else FLOAT
        narrows = opcode == op.TRUNC or opcode == op.FPTRUNC
        in_order = new.bits < old.bits if narrows else new.bits > old.bits
        return old.kind == kind and new.kind == kind and in_order
    if opcode <= op.FPTOSI:
        return old.kind == FLOAT and new.kind == INTEGER
    if opcode <= op.SITOFP:
        return old.kind == INTEGER and new.kind == FLOAT
    if opcode <= op.PTRTOADDR:
        return old.kind == POINTER and new.kind == INTEGER
    if opcode == op.INTTOPTR:
        return old.kind == INTEGER and new.kind == POINTER
    return old.kind == POINTER and new.kind == POINTER and (old is new) == (opcode == op.BITCAST)


def _address_fault(instruction: Instruction) -> str:
    operands = instruction.operands
    type = instruction.element_type
    if operands[0].type.scalar.kind != POINTER:
        return _needs(instruction, "a pointer", operands[0].type)
    if not type.sized:
        return _needs(instruction, "a type with a size", type)
    for position in range(1, len(operands)):
        index = operands[position]
        if index.type.scalar.kind != INTEGER:
            return _needs(instruction, "integer indices", index.type)
        if index.type.kind == VECTOR and not _same_shape(index.type, instruction.type):
            return _needs(instruction, "vectors of one length", index.type)
        if position == 1:
            continue
        if type.kind == STRUCT:
            field = field_number(index)
            if not 0 <= field < len(type.members):
                return f"index {position} must be an 'i32' constant that names a field of '{type}'"
            type = type.members[field]
        elif type.kind == ARRAY or type.kind == VECTOR:
            type = type.element
        else:
            return f"index {position} goes into '{type}', which has no parts"
    return ""


def _computation_fault(instruction: Instruction) -> str:
    opcode, operands = instruction.opcode, instruction.operands
    if opcode == op.EXTRACTVALUE or opcode == op.INSERTVALUE:
        member = member_type(operands[0].type, instruction.indices)
        if member is None:
            return f"'{operands[0].type}' has no part at {instruction.indices}"
        if opcode == op.INSERTVALUE and operands[1].type is not member:
            return _needs(instruction, f"a value of type '{member}'", operands[1].type)
    elif opcode == op.SELECT:
        condition = operands[0].type
        if condition is not I1 and condition is not with_scalar(instruction.type, I1):
            return _needs(instruction, "a condition of 'i1'", condition)
        if operands[2].type is not instruction.type:
            return _needs(instruction, f"a second '{instruction.type}'", operands[2].type)
    elif opcode >= op.EXTRACTELEMENT:
        return _vector_fault(instruction)
    return _size_fault(instruction, instruction.type)


def _size_fault(instruction: Instruction, type: Type) -> str:
    return "" if type.sized else _needs(instruction, "a type with a size", type)


def _vector_fault(instruction: Instruction) -> str:
    operands = instruction.operands
    vector, last = operands[0].type, operands[-1].type
    if vector.kind != VECTOR:
        return _needs(instruction, "a vector", vector)
    if instruction.opcode == op.SHUFFLEVECTOR:
        if last is not vector:
            return _needs(instruction, f"a second '{vector}'", last)
        if max(instruction.indices) >= 2 * vector.count:
            return f"the mask names a lane beyond the {2 * vector.count} that there are"
        return "" if vector.scalable == instruction.type.scalable else "the mask has the wrong kind"
    if instruction.opcode == op.INSERTELEMENT and operands[1].type is not vector.element:
        return _needs(instruction, f"an element of type '{vector.element}'", operands[1].type)
    return "" if last.kind == INTEGER else _needs(instruction, "an integer index", last)


def _memory_fault(instruction: Instruction) -> str:
    opcode, operands = instruction.opcode, instruction.operands
    if opcode == op.ALLOCA:
        count = operands[0].type
        return "" if count.kind == INTEGER else _needs(instruction, "an integer count", count)
    if opcode == op.FENCE:
        return "" if instruction.ordering >= op.ACQUIRE else "this ordering is too weak for a fence"
    if opcode == op.LANDINGPAD:
        for clause in operands:
            if clause.type.kind != POINTER and clause.type.kind != ARRAY:
                return _needs(instruction, "pointers or arrays as clauses", clause.type)
        return _size_fault(instruction, instruction.type)
    address = operands[1 if opcode == op.STORE else 0].type
    if address.kind != POINTER:
        return _needs(instruction, "a pointer", address)
    type = instruction.type
    if opcode == op.STORE or opcode == op.CMPXCHG:
        type = operands[0 if opcode == op.STORE else 1].type
    if instruction.ordering != op.NOT_ATOMIC:
        return _atomic_fault(instruction, type)
    return _size_fault(instruction, type)


def _atomic_fault(instruction: Instruction, type: Type) -> str:
    opcode, ordering = instruction.opcode, instruction.ordering
    kinds = [INTEGER, POINTER, FLOAT]
    wrong_orderings = [op.UNORDERED]
    if opcode == op.CMPXCHG:
        kinds = [INTEGER, POINTER]
        if instruction.operands[2].type is not type:
            return _needs(instruction, f"a second '{type}'", instruction.operands[2].type)
        if instruction.predicate in (op.UNORDERED, op.RELEASE, op.ACQ_REL):
            return "a failed 'cmpxchg' cannot have this ordering"
    elif opcode != op.ATOMICRMW:
        wrong_orderings = [op.ACQ_REL, op.RELEASE if opcode == op.LOAD else op.ACQUIRE]
    elif instruction.predicate != op.RMW_XCHG:
        kinds = [FLOAT if op.RMW_FADD <= instruction.predicate <= op.RMW_FMINIMUM else INTEGER]
    if ordering in wrong_orderings:
        return f"'{op.OPCODE_NAMES[opcode]}' cannot have this ordering"
    if type.scalar.kind not in kinds or type.bits % 8 or type.bits & (type.bits - 1):
        return f"this atomic operation cannot work on '{type}'"
    return ""


def _terminator_fault(instruction: Instruction) -> str:
    opcode, operands = instruction.opcode, instruction.operands
    if not operands:
        return ""
    type = operands[0].type
    if opcode == op.BR and type is not I1:
        return _needs(instruction, "a condition of 'i1'", type)
    if opcode == op.INDIRECTBR and type.kind != POINTER:
        return _needs(instruction, "a pointer", type)
    if opcode == op.SWITCH:
        return _switch_fault(instruction)
    return "" if type is TOKEN else _size_fault(instruction, type)


def _switch_fault(instruction: Instruction) -> str:
    type = instruction.operands[0].type
    if type.kind != INTEGER:
        return _needs(instruction, "an integer", type)
    seen: set[int] = set()
    for case in instruction.operands[1:]:
        if not isinstance(case, ConstantInt) or case.type is not type:
            return f"each case must be a constant of type '{type}'"
        if case.value in seen:
            return f"case {case.value} occurs twice"
        seen.add(case.value)
    return ""
