"""The few functions of the runtime that C cannot say, built from the description's records."""

from typing import Final

from targetsmith.codegen.backend import backend_for
from targetsmith.codegen.calls.convention import SIGN_EXTENDED, Passed
from targetsmith.codegen.calls.incoming import Entry
from targetsmith.codegen.emit.printer import AsmPrinter
from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.function import INCOMING
from targetsmith.codegen.graph.builder import Builder, Policy
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import c_int, call_helper
from targetsmith.codegen.pipeline import Options, Pipeline
from targetsmith.codegen.select.derived import HALT, HOST_CALL
from targetsmith.codegen.translate.stack import as_address
from targetsmith.mc.objects.elf import GLOBAL
from targetsmith.mc.objects.sections import section_named
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import Note
from targetsmith.target import operations as op
from targetsmith.target.model import NONE, HostCalls
from targetsmith.target.target import Target
from targetsmith.target.types import VOID, bit_width


def jump_buffer_size(target: Target) -> int:
    """The pointers of the stacks, the return address, and the callee-saved registers."""
    abi = target.abi
    saved = [each for each in abi.callee_saved if each != abi.return_address]
    pointers = 3 if abi.has_return_stack else 2
    sizes = [target.registers[each].bits // 8 for each in saved]
    return sum(sizes) + pointers * target.pointer_bits // 8


def emit_support_function(name: str, target: Target, streamer: Streamer) -> None:
    try:
        backend = backend_for(target, name == "__bare_start" and _may_lie_far(target))
        function = backend.new_function(name)
        _BUILDERS[name](Builder(function, backend.rules, Policy()))
        Pipeline(Options()).run(function, backend)
    except Incomplete as error:
        raise error.located(target, Note(f"the runtime's '{name}' needs it")) from None
    streamer.section(section_named(".text"))
    streamer.align(backend.code_alignment)
    streamer.binding(name, GLOBAL)
    printer = AsmPrinter(function, backend, streamer)
    printer.begin()
    printer.body([])
    streamer.end_function(name)
    printer.pool()


def _may_lie_far(target: Target) -> bool:
    """Whether only an address from the pc finds the stack under every code model."""
    roots = [pattern.roots[0] for pattern in target.selection.patterns]
    has_relative = any(root.operation == op.SYMBOL and root.detail for root in roots)
    return has_relative and target.pointer_bits > 32


def _enter(b: Builder, parameters: list[int], results: list[int]) -> Entry:
    def passed(types: list[int]) -> list[Passed]:
        return [Passed(type, SIGN_EXTENDED, type // 8) for type in types]

    return Entry(b, passed(parameters), passed(results), False)


def _start(b: Builder) -> None:
    b.function.abandons_frame = True
    call_helper(b, "__start", [b.frame(INCOMING, -b.registers.pushed_bytes)], VOID)


def _bare_start(b: Builder) -> None:
    """The stack may end where pointers do, so in words its top is found from its last one."""
    b.function.abandons_frame = True
    last = 1 if b.rules.unit_shift else 0
    below = b.symbol("__stack_top", -last << b.rules.unit_shift)
    b.write(b.registers.stack_pointer, b.by(op.ADD, as_address(b, below), last))
    call_helper(b, "__reset", [], VOID)


def _host_call(b: Builder) -> None:
    calls, pointer = b.rules.target.host_calls, b.registers.pointer
    if calls is None:
        raise Incomplete(
            "there is no HostCalls record",
            "a program needs one, or a ConsoleAddress and an ExitAddress, to print and to exit",
            "add def : HostCalls<(INSTRUCTION), number, [first, second, third], result>;, "
            "which names an instruction and then registers",
        )
    entry = _enter(b, [pointer] * 4, [pointer])
    _call_host(b, calls, entry.values)
    result = b.read(calls.result_register, b.registers.types[calls.result_register])
    if calls.error_register != NONE:
        failed = b.read(calls.error_register, b.registers.types[calls.error_register])
        result = b.select_if(failed, b.negate(result), result)
    entry.emit_return([b.resize(result, pointer, op.SEXT)])


def _call_host(b: Builder, calls: HostCalls, values: list[Node]) -> None:
    """`values` are the call's number and its arguments."""
    registers = [calls.number_register, *calls.argument_registers]
    _place_call(b, Node(HOST_CALL, VOID, []), registers[: len(values)], values)


def _halt(b: Builder) -> None:
    entry = _enter(b, [b.registers.pointer], [])
    if b.rules.target.board.halt is None:
        raise Incomplete("there is no HaltInstruction record")
    _place_call(
        b, Node(HOST_CALL, VOID, [], HALT), [b.rules.target.board.halt_status], entry.values
    )
    entry.emit_return([])


def _place_call(b: Builder, call: Node, registers: list[int], values: list[Node]) -> None:
    call.registers = registers
    call.args = [
        b.resize(values[i], b.registers.types[each]) for i, each in enumerate(call.registers)
    ]
    call.has_effect = True
    b.place(call)


def _set_thread_pointer(b: Builder) -> None:
    target, pointer = b.rules.target, b.registers.pointer
    entry, calls = _enter(b, [pointer], []), target.host_calls
    if target.abi.thread_pointer != NONE:
        value = b.by(op.ADD, entry.values[0], target.assembly.object_format.thread_pointer_offset)
        if calls is None or calls.set_thread_pointer is None:
            b.write(target.abi.thread_pointer, value)
        else:
            _call_host(b, calls, [b.constant(pointer, calls.set_thread_pointer), value])
    entry.emit_return([])


def _saved_state(b: Builder) -> list[tuple[int, int, int]]:
    """Each register that a jump buffer holds after its two pointers, with its type and offset."""
    registers = b.registers
    if b.rules.target.abi.has_return_stack:
        raise Incomplete(
            "setjmp and longjmp cannot be derived for an ABI with HasReturnStack",
            'write them in def : RuntimeAssembly<["setjmp", "longjmp"], "...">;',
        )
    saved = [each for each in registers.callee_saved if each != registers.return_address]
    state: list[tuple[int, int, int]] = []
    offset = 2 * registers.pointer // 8
    for register in sorted(saved, key=lambda each: -bit_width(registers.types[each])):
        if not registers.reserved >> register & 1:
            state.append((register, registers.types[register], offset))
            offset += bit_width(registers.types[register]) // 8
    return state


def _setjmp(b: Builder) -> None:
    pointer, state = b.registers.pointer, _saved_state(b)
    values = [b.read(register, type) for register, type, _ in state]
    entry = _enter(b, [pointer], [c_int(b)])
    buffer = entry.values[0]
    b.store(entry.return_address(), pointer, b.by(op.ADD, buffer, pointer // 8))
    for value, (_, type, offset) in zip(values, state, strict=True):
        b.store(value, bit_width(type), b.by(op.ADD, buffer, offset))
    b.store(b.frame(INCOMING, -b.registers.pushed_bytes), pointer, buffer)
    entry.emit_return([b.constant(c_int(b), 0)])


def _longjmp(b: Builder) -> None:
    """Returns from `setjmp` once more. The stack pointer changes last, after any reload."""
    registers, pointer = b.registers, b.registers.pointer
    b.function.abandons_frame = True
    entry = _enter(b, [pointer, c_int(b)], [c_int(b)])
    buffer, value = entry.values[0], entry.values[1]
    result = b.select_if(value, value, b.constant(value.type, 1))
    stack = b.load(op.LOAD, pointer, pointer, buffer)
    address = b.load(op.LOAD, pointer, pointer, b.by(op.ADD, buffer, pointer // 8))
    restored = [(registers.return_address, address)]
    if registers.return_address == NONE:
        b.store(address, pointer, stack)
        restored = []
    for register, type, offset in _saved_state(b):
        restored.append(
            (register, b.load(op.LOAD, type, bit_width(type), b.by(op.ADD, buffer, offset)))
        )
    top = as_address(b, stack)
    entry.emit_return([result])
    for register, node in [*restored, (registers.stack_pointer, top)]:
        b.block.exit.registers.append(register)
        b.block.exit.args.append(node)


_BUILDERS: Final = {
    "_start": _start,
    "__bare_start": _bare_start,
    "__host_call": _host_call,
    "__host_instruction": _host_call,
    "__halt": _halt,
    "__set_thread_pointer": _set_thread_pointer,
    "setjmp": _setjmp,
    "longjmp": _longjmp,
}
SUPPORT_FUNCTIONS: Final = frozenset(_BUILDERS)
