"""Patterns for scalars in registers that the `mov` patterns cannot serve.

A scalar is a *guest* in a bank that loads and stores only whole vectors, or that is new to a port
whose `movsi` knows nothing of it. GCC's allocator then asks the secondary-reload hook about each
move, and that names the patterns here. They use the CPU's transfer, or else a stack slot as large
as the register, since a store of the whole would overrun the scalar's own place.
"""

from typing import Final, NamedTuple

from targetsmith.export.gcc.alternatives import Side, choose, instruction, is_in, iterator
from targetsmith.export.gcc.constraints import Constraints
from targetsmith.export.gcc.layout import Bank, Layout, vector_sizes
from targetsmith.export.gcc.modes import SCALARS, Mode, holds, vector_modes
from targetsmith.export.gcc.moves import Move
from targetsmith.export.gcc.text import remark

_RELOAD: Final = """\
(define_expand "@{name}<mode>"
  [(match_operand:{modes} 0) (match_operand:{modes} 1) (match_operand:{scratch} 2 "" "=&r")]
  ""
{{
{body}  DONE;
}})"""

_SLOT: Final = "  rtx slot = assign_stack_local ({0}mode, GET_MODE_SIZE ({0}mode), 0);\n"
_PART: Final = (
    "  rtx part = adjust_address_nv (slot, <MODE>mode,\n"
    "                                subreg_lowpart_offset (<MODE>mode, {0}mode));\n"
)
_SET: Final = "  emit_insn (gen_rtx_SET ({}, {}));\n"


class Guests(NamedTuple):
    bank: Bank
    prefix: str
    """Of the patterns `PREFIX_into`, `PREFIX_from` and `PREFIX_within`."""
    modes: list[Mode]
    patterns: list[str]


def takes_guests(layout: Layout, bank: Bank) -> bool:
    is_new = layout.target.gcc.has_port and not bank.is_in_port
    return not bank.is_general and (is_new or bool(vector_sizes(bank)))


def find_guests(
    layout: Layout, bank: Bank, moves: list[Move], constraints: Constraints
) -> Guests | None:
    """None if no scalar can get both in and out."""
    wholes = vector_modes(bank.size)[:1] if vector_sizes(bank) else SCALARS
    wholes = [mode for mode in wholes if holds(bank, mode) and mode.size <= bank.size]
    if not wholes:
        return None
    whole = max(wholes, key=lambda mode: mode.size)
    own = choose(moves, whole, [bank])
    loads = [move for move in own if move.offsets and move.destination][:1]
    stores = [move for move in own if move.offsets and move.source][:1]
    copies = [move for move in own if move.source and move.destination][:1]
    wide, general = [move for move in moves if move.size >= whole.size], layout.general
    inward = [move for move in wide if move.source == general and is_in(move.destination, bank)][:1]
    outward = [move for move in wide if move.destination == general and is_in(move.source, bank)][
        :1
    ]
    if not (loads or inward) or not (stores or outward):
        return None

    modes = [mode for mode in SCALARS if holds(bank, mode) and mode.size <= whole.size]
    prefix, scalar, unspec = bank.name.lower(), f"{bank.name}_SCALAR", f"UNSPEC_{bank.name}_MOVE"
    texts = [
        remark(f"Scalars in the registers of {bank.name}_REG_P, by the secondary-reload hook"),
        f'(define_c_enum "unspec" [{unspec}])',
        iterator(scalar, modes),
    ]
    register, memory = Side(scalar, "register_operand"), Side(whole.name, "memory_operand")
    for name, sides, chosen in (
        ("move", (register, register), copies + inward + outward),
        ("load", (register, memory), loads),
        ("store", (memory, register), stores),
    ):
        if chosen:
            name = f"{prefix}_{name}_<mode>"
            texts.append(instruction(name, sides, chosen, constraints, unspec=unspec))

    def call(name: str, destination: str, source: str) -> str:
        return f"  emit_insn (gen_{prefix}_{name}_<mode> ({destination}, {source}));\n"

    slot, part = _SLOT.format(whole.name), _PART.format(whole.name)
    direct = call("move", "operands[0]", "operands[1]")
    load, store = call("load", "operands[0]", "slot"), call("store", "slot", "operands[1]")
    around = _SET.format("operands[2]", "operands[1]") + _SET.format("operands[0]", "operands[2]")
    indirect = slot + store + load if loads and stores else around
    for name, body in (
        ("into", direct if inward else slot + part + _SET.format("part", "operands[1]") + load),
        ("from", direct if outward else slot + part + store + _SET.format("operands[0]", "part")),
        ("within", direct if copies else indirect),
    ):
        texts.append(
            _RELOAD.format(name=f"{prefix}_{name}", modes=scalar, scratch=scalar, body=body)
        )
    return Guests(bank, prefix, modes, texts)
