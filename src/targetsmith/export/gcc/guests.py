"""Patterns for scalars in registers that the `mov` patterns cannot serve.

A scalar is a *guest* in a bank that loads and stores only whole vectors, or that is new to a port
whose `movsi` knows nothing of it. GCC's allocator then asks the secondary-reload hook about each
move, and that names the patterns here. They use the CPU's transfer, or else a stack slot as large
as the register, since a store of the whole would overrun the scalar's own place. The slot is a
scratch operand that no register may take: one that a pattern made for itself would miss the offsets
that the allocator has already added to the frame's addresses.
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
  [(match_operand:{modes} 0) (match_operand:{modes} 1) (match_operand:{scratch})]
  ""
{{
{body}  DONE;
}})"""

_PART: Final = "gen_lowpart_SUBREG (<MODE>mode, operands[2])"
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
    register, memory = Side(scalar, "register_operand"), Side(whole.name, "nonimmediate_operand")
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

    direct = call("move", "operands[0]", "operands[1]")
    load, store = (
        call("load", "operands[0]", "operands[2]"),
        call("store", "operands[2]", "operands[1]"),
    )
    put = "  emit_clobber (operands[2]);\n" + _SET.format(_PART, "operands[1]")
    around = _SET.format("operands[2]", "operands[1]") + _SET.format("operands[0]", "operands[2]")
    for name, body in (
        ("into", direct if inward else put + load),
        ("from", direct if outward else store + _SET.format("operands[0]", _PART)),
        ("within", direct if copies else store + load if loads and stores else around),
    ):
        scratch = f'{scalar} 2 "" "=&r"' if body in (direct, around) else f'{whole.name} 2 "" "=m"'
        texts.append(
            _RELOAD.format(name=f"{prefix}_{name}", modes=scalar, scratch=scratch, body=body)
        )
    return Guests(bank, prefix, modes, texts)
