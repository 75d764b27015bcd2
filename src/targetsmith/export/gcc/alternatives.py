"""Choose among the moves, and write them as the alternatives of one instruction pattern."""

from typing import Final, NamedTuple

from targetsmith.export.gcc.constraints import Constraints
from targetsmith.export.gcc.layout import Bank, HardClass
from targetsmith.export.gcc.modes import Mode, holds
from targetsmith.export.gcc.moves import Move
from targetsmith.export.gcc.text import quoted, rows

_SPLIT_ADDRESS: Final = """\
  if (MEM_P (operands[0]) || MEM_P (operands[1]))
    {
      poly_int64 offset;
      operands[2] = strip_offset (XEXP (operands[MEM_P (operands[1])], 0), &offset);
      operands[3] = gen_int_mode (offset, Pmode);
    }
"""


_RESPELL: Final = """\
  if (which_alternative == {alternative})
    {{
      static const char *const names[] = {{
{names}      }};
      operands[{index}] = gen_rtx_SYMBOL_REF (Pmode, names[REGNO (operands[{index}])]);
    }}
"""


class Side(NamedTuple):
    """The destination or the source of a pattern."""

    mode: str
    predicate: str


def is_in(side: HardClass | None, bank: Bank) -> bool:
    return side is not None and bool(side.members & bank.members)


def choose(moves: list[Move], mode: Mode, banks: list[Bank]) -> list[Move]:
    """The narrowest that fit. Only a copy within a bank, or of an integer, may be wider."""
    holders = [bank for bank in banks if holds(bank, mode)]
    best: dict[tuple[HardClass | None, HardClass | None, bool], Move] = {}
    for move in sorted(moves, key=lambda move: (move.offsets is not None, move.size)):
        sides = [side for side in (move.destination, move.source) if side is not None]
        stays = any(all(is_in(side, bank) for side in sides) for bank in holders)
        may_be_wider = move.offsets is None and (stays or not mode.is_float)
        fits = move.size == mode.size or (move.size > mode.size and may_be_wider)
        fits = fits and not (move.numbers and (mode.is_float or mode.element))
        if fits and all(any(is_in(side, bank) for bank in holders) for side in sides):
            best.setdefault((move.destination, move.source, move.numbers is None), move)
    return list(best.values())


def iterator(name: str, modes: list[Mode]) -> str:
    return f"(define_mode_iterator {name} [{' '.join([mode.name for mode in modes])}])"


def instruction(
    name: str,
    sides: tuple[Side, Side],
    moves: list[Move],
    constraints: Constraints,
    condition: str = "",
    unspec: str = "",
) -> str:
    """With `unspec`, GCC does not see that this is a move."""
    first, second = sides
    written = ",".join([_constraint(constraints, move.destination, move) for move in moves])
    read = ",".join([_constraint(constraints, move.source, move) for move in moves])
    destination = f'(match_operand:{first.mode} 0 "{first.predicate}" "={written}")'
    source = f'(match_operand:{second.mode} 1 "{second.predicate}" "{read}")'
    if unspec:
        source = f"(unspec:{first.mode} [{source}] {unspec})"
    templates = "".join([f"    {quoted(move.template)},\n" for move in moves])
    return (
        f'(define_insn "{name}"\n  [(set {destination}\n        {source})]\n  "{condition}"\n{{\n'
        f"  static const char *const templates[] = {{\n{templates}  }};\n"
        f"{_SPLIT_ADDRESS if any(move.offsets for move in moves) else ''}"
        f"{_respellings(moves)}"
        "  return templates[which_alternative];\n})"
    )


def _respellings(moves: list[Move]) -> str:
    """GCC prints a symbol that starts with `*` as the rest of it."""
    texts = []
    for alternative, move in enumerate(moves):
        for index, names in move.spellings:
            lines = rows(['"*' + quoted(name)[1:] for name in names], 8)
            listed = "".join([f"        {line}\n" for line in lines])
            texts.append(_RESPELL.format(alternative=alternative, index=index, names=listed))
    return "".join(texts)


def _constraint(constraints: Constraints, side: HardClass | None, move: Move) -> str:
    if side is not None:
        return constraints.of_class(side)
    if move.numbers is not None:
        return constraints.of_numbers(move.numbers)
    assert move.offsets is not None
    return constraints.of_memory(move.offsets)
