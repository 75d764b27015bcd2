"""The move patterns of GCC's machine description.

Each mode gets `movMODE`, with an alternative for every class that can copy, load or store it.
"""

from itertools import permutations
from typing import Final, NamedTuple, final

from targetsmith.export.gcc.alternatives import Side, choose, instruction, is_in, iterator
from targetsmith.export.gcc.constraints import Constraints
from targetsmith.export.gcc.guests import find_guests, takes_guests
from targetsmith.export.gcc.layout import Bank, Layout, vector_sizes
from targetsmith.export.gcc.modes import SCALARS, Mode, holds, vector_modes
from targetsmith.export.gcc.moves import Move, find_moves
from targetsmith.export.gcc.text import remark
from targetsmith.support.errors import Note

_EXPANDER: Final = """\
(define_expand "mov<mode>"
  [(set (match_operand:{modes} 0 "nonimmediate_operand")
        (match_operand:{modes} 1 "general_operand"))]
  ""
{{
{body}
  if (MEM_P (operands[0]) && can_create_pseudo_p ())
    operands[1] = force_reg (<MODE>mode, operands[1]);
}})"""

_POOL: Final = """\
  if (CONSTANT_P (operands[1]){condition})
    operands[1] = validize_mem (force_const_mem (<MODE>mode, operands[1]));"""

_IN_WORDS: Final = """
  /* The calling convention may put a vector in general registers.  */
  for (int side = 0; side < 2; side++)
    if (REG_P (operands[side]) && REGNO (operands[side]) < FIRST_PSEUDO_REGISTER
        && !targetm.hard_regno_mode_ok (REGNO (operands[side]), <MODE>mode))
      {
        rtx slot = assign_stack_temp (<MODE>mode, GET_MODE_SIZE (<MODE>mode));
        if (side == 0)
          emit_move_insn (slot, operands[1]);
        for (unsigned int i = 0; i < REG_NREGS (operands[side]); i++)
          {
            rtx word = gen_rtx_REG (word_mode, REGNO (operands[side]) + i);
            rtx place = adjust_address (slot, word_mode, i * UNITS_PER_WORD);
            emit_move_insn (side == 0 ? word : place, side == 0 ? place : word);
          }
        if (side == 1)
          emit_move_insn (operands[0], slot);
        DONE;
      }"""


class Detour(NamedTuple):
    """Scalars that can get from one bank to another only through memory."""

    source: Bank
    destination: Bank
    modes: list[Mode]


@final
class Patterns:
    def __init__(self, layout: Layout, constraints: Constraints) -> None:
        self._layout = layout
        self._constraints = constraints
        self._moves = find_moves(layout)
        usable = [bank for bank in layout.banks if layout.allocatable(bank.members)]
        hosts = [bank for bank in usable if takes_guests(layout, bank)]
        self._homes = [bank for bank in usable if bank not in hosts]
        sizes = sorted({size for bank in usable for size in vector_sizes(bank)})
        self.added = [text for size in sizes for text in self._vector_moves(size)]
        """For the banks and modes that no port has yet."""
        found = [find_guests(layout, bank, self._moves, constraints) for bank in hosts]
        self.guests = [each for each in found if each is not None]
        self.added += [text for each in self.guests for text in each.patterns]
        new = [bank for bank in usable if not bank.is_in_port]
        self.warnings = [note for bank in new for note in self._check_spills(bank)]
        self.warnings = self.warnings or self._check_pointers()

    def scalar_moves(self) -> list[str]:
        """What a port that exists has already."""
        texts = []
        for mode in SCALARS:
            moves = choose(self._moves, mode, self._homes)
            if any(move.offsets for move in moves):
                names = [self._constraints.of_numbers(m.numbers) for m in moves if m.numbers]
                condition = "".join([f" && !satisfies_constraint_{n} (operands[1])" for n in names])
                for text in self._mov(mode.name, _POOL.format(condition=condition), moves):
                    texts.append(
                        text.replace("<mode>", mode.name.lower()).replace("<MODE>", mode.name)
                    )
        return texts

    def detours(self) -> list[Detour]:
        """A port that exists knows its own."""
        found = []
        for source, destination in permutations(self._homes, 2):
            modes = [
                mode
                for mode in SCALARS
                if holds(source, mode) and holds(destination, mode)
                if not any(
                    is_in(move.source, source) and is_in(move.destination, destination)
                    for move in choose(self._moves, mode, [source, destination])
                )
            ]
            if modes and not (source.is_in_port and destination.is_in_port):
                found.append(Detour(source, destination, modes))
        return found

    def _check_pointers(self) -> list[Note]:
        """GCC itself splits any other wide value into words."""
        target = self._layout.target
        mode = next(iter([each for each in SCALARS if each.size * 8 >= target.pointer_bits]), None)
        if mode is None or any(move.offsets for move in choose(self._moves, mode, self._homes)):
            return []
        message = (
            f"mov{mode.name.lower()} is left to you: no one instruction loads or stores a pointer"
        )
        return [Note(message, target.place)]

    def _check_spills(self, bank: Bank) -> list[Note]:
        moves = [move for move in self._moves if move.numbers is None]
        ways = {(is_in(move.destination, bank), is_in(move.source, bank)) for move in moves}
        name = self._layout.registers[bank.first].names[0]
        return [
            Note(
                f"GCC cannot spill the registers from '{name}' on: "
                f"no pattern of one instruction {verb} them",
                self._layout.target.place,
            )
            for verb, way in (("stores", (False, True)), ("loads", (True, False)))
            if way not in ways
        ]

    def _vector_moves(self, size: int) -> list[str]:
        modes, name = vector_modes(size), f"VECTOR{size * 8}"
        moves = choose(self._moves, modes[0], self._layout.banks) if modes else []
        if not moves:
            return []
        return [
            remark(f"Vectors of {size} bytes"),
            iterator(name, modes),
            *self._mov(name, _POOL.format(condition="") + _IN_WORDS, moves),
        ]

    def _mov(self, modes: str, preparation: str, moves: list[Move]) -> list[str]:
        place = Side(modes, "nonimmediate_operand")
        source = Side(modes, "general_operand") if any(move.numbers for move in moves) else place
        condition = "!MEM_P (operands[0]) || register_operand (operands[1], <MODE>mode)"
        return [
            _EXPANDER.format(modes=modes, body=preparation),
            instruction("*mov<mode>", (place, source), moves, self._constraints, condition),
        ]
