"""Calls to the runtime's helpers, which have libgcc's names.

Integer helpers are ranked, by width and then by kind. One may call only those of lower rank, so no
chain of derivations leads from a helper back to itself.
"""

from typing import Final

from targetsmith.codegen.calls.convention import SIGN_EXTENDED, ZERO_EXTENDED, Passed
from targetsmith.codegen.calls.outgoing import Call, natural_size
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.types import VOID

MODES: Final = {
    8: "qi", 16: "hi", 32: "si", 64: "di", 128: "ti", -16: "hf", -32: "sf", -64: "df", -128: "tf",
}  # fmt: skip
INTEGER_STEMS: Final = {
    op.SHL: "ashl", op.SRL: "lshr", op.SRA: "ashr", op.MUL: "mul",
    op.UDIV: "udiv", op.UREM: "umod", op.SDIV: "div", op.SREM: "mod",
}  # fmt: skip
INTEGER_HELPERS: Final = {
    f"__{stem}{MODES[bits]}3": (code, bits)
    for bits in MODES
    if bits > 0
    for code, stem in INTEGER_STEMS.items()
}
"""By name and in the order of their ranks, each one's operation and type."""
_RANKS: Final = {name: number for number, name in enumerate(INTEGER_HELPERS)}
HIGHEST_RANK: Final = 1 << 20


def rank(function_name: str) -> int:
    return _RANKS.get(function_name, HIGHEST_RANK)


def c_int(b: Builder) -> int:
    return max(16, min(32, b.registers.pointer))


def library_name(stem: str, type: int) -> str:
    """That of a function of `math.h`."""
    return stem + ("f" if type == -32 else "l" if type == -128 else "")


def call_helper(
    b: Builder, name: str, args: list[Node], result: int, is_signed: bool = True
) -> Node:
    if name == b.function.name:
        raise Unsupported(f"{name} cannot use the operation that it implements")
    results = [] if result == VOID else [_passed(b, result, 0)]
    arguments = [_passed(b, arg.type, _extension(arg.type, is_signed)) for arg in args]
    values = Call(b, arguments, args, results).emit(b.symbol(name))
    return values[0] if values else b.undefined(VOID)


def _extension(type: int, is_signed: bool) -> int:
    """ABIs with 64-bit registers extend the sign of any 32-bit argument, or leave it open."""
    return 0 if type < 0 else SIGN_EXTENDED if is_signed or type == 32 else ZERO_EXTENDED


def _passed(b: Builder, type: int, facts: int) -> Passed:
    return Passed(type, facts, min(natural_size(type), b.rules.target.abi.stack_alignment))
