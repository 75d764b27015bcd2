"""The target hooks that say what each register holds, as C++ for the port's main source file.

The text goes just before `TARGET_INITIALIZER`. There each hook's macro still names the port's
function or GCC's default, so a hook that has a word only about some registers passes the others on.
"""

from typing import Final, NamedTuple

from targetsmith.export.gcc.guests import Guests
from targetsmith.export.gcc.layout import Bank, Layout, vector_sizes
from targetsmith.export.gcc.modes import all_vector_modes, float_sizes, integer_size
from targetsmith.export.gcc.patterns import Detour, Patterns
from targetsmith.export.gcc.text import comment, paragraphs

GUEST_COST: Final = 12
"""Of a scalar's move to or from a bank where it is a guest. A plain copy costs 2."""
GUEST_COPY_COST: Final = 3
"""Of its move within that bank. At 2, GCC would keep the plain move, and not ask the hook."""


class Hook(NamedTuple):
    result: str
    name: str
    parameters: str
    body: str


_BETWEEN: Final = "machine_mode mode, reg_class_t from, reg_class_t to"

_RUN: Final = """\
/* Whether the NREGS registers from REGNO on end by LAST, and a call treats them alike.  */

static bool
targetsmith_run_p (unsigned int regno, unsigned int nregs, unsigned int last)
{
  if (regno + nregs - 1 > last)
    return false;
  for (unsigned int i = 1; i < nregs; i++)
    if (call_used_or_fixed_reg_p (regno) != call_used_or_fixed_reg_p (regno + i))
      return false;
  return true;
}"""

_MAX_NREGS: Final = """\
unsigned int most = 0;
for (unsigned int regno = 0; regno < FIRST_PSEUDO_REGISTER; regno++)
  if (TEST_HARD_REG_BIT (reg_class_contents[rclass], regno))
    most = MAX (most, targetsmith_hard_regno_nregs (regno, mode));
return most;"""

_RELOAD_SIDES: Final = """\
int regno = true_regnum (x);
reg_class_t other = IN_RANGE (regno, 0, FIRST_PSEUDO_REGISTER - 1)
                    ? REGNO_REG_CLASS (regno) : NO_REGS;
reg_class_t to = in_p ? rclass : other, from = in_p ? other : rclass;
"""

_RELOAD: Final = """\
if (targetsmith_{prefix}_class_p (to) || targetsmith_{prefix}_class_p (from))
  {{
    bool into = targetsmith_{prefix}_class_p (to), out_of = targetsmith_{prefix}_class_p (from);
    if (VECTOR_MODE_P (mode))
      return NO_REGS;
    /* A spilled pseudo gets a pattern too: after an intermediate register, LRA asks no more.  */
    if (MEM_P (x) || CONSTANT_P (x))
      return GENERAL_REGS;
    sri->icode = into && out_of ? maybe_code_for_{prefix}_within (mode)
                 : into ? maybe_code_for_{prefix}_into (mode)
                 : maybe_code_for_{prefix}_from (mode);
    return NO_REGS;
  }}
"""


def hooks_text(layout: Layout, patterns: Patterns, heading: str) -> str:
    guests, detours = patterns.guests, patterns.detours()
    hooks = _register_hooks(layout, guests) + _vector_hooks(layout) + _guest_hooks(guests)
    hooks += _memory_hooks(guests, detours)
    functions = [
        _function(each.result, each.name, each.parameters, each.body)
        + f"\n\n#undef TARGET_{each.name.upper()}"
        + f"\n#define TARGET_{each.name.upper()} targetsmith_{each.name}"
        for each in hooks
    ]
    named = [each.bank for each in guests] + [
        bank for one, other, _ in detours for bank in (one, other)
    ]
    tests = [_class_test(layout, bank) for bank in layout.banks if bank in named]
    return paragraphs([comment(heading), _RUN, _vector_test(layout), *tests, *functions])


def _function(result: str, name: str, parameters: str, body: str) -> str:
    lines = "".join([f"  {line}\n" for line in body.splitlines()])
    return f"static {result}\ntargetsmith_{name} ({parameters})\n{{\n{lines}}}"


def _units(bank: Bank) -> str:
    return bank.units or str(max(bank.size, 1))


def _register_hooks(layout: Layout, guests: list[Guests]) -> list[Hook]:
    general = layout.banks_of(layout.general.members)[0]
    size = "unsigned int size = MAX (GET_MODE_SIZE (mode), 1);\n"
    counts = [
        f"if ({bank.name}_REG_P (regno))\n  return CEIL (size, {_units(bank)});\n"
        for bank in layout.banks
        if _units(bank) != _units(general)
    ]
    tests = [
        f"if ({bank.name}_REG_P (regno))\n  return ("
        + "\n          && ".join(_conditions(layout, bank, guests))
        + ");\n"
        for bank in layout.banks
    ]
    nregs = "unsigned int nregs = targetsmith_hard_regno_nregs (regno, mode);\n"
    counting = f"{size}{''.join(counts)}return CEIL (size, {_units(general)});"
    testing = "".join(tests) + "return false;"
    register = "unsigned int regno, machine_mode mode"
    return [
        Hook("unsigned int", "hard_regno_nregs", register, counting),
        Hook("bool", "hard_regno_mode_ok", register, size * ("size" in testing) + nregs + testing),
        Hook(
            "unsigned char", "class_max_nregs", "reg_class_t rclass, machine_mode mode", _MAX_NREGS
        ),
    ]


def _conditions(layout: Layout, bank: Bank, guests: list[Guests]) -> list[str]:
    """All of them hold if a register of the bank can be the first of a value."""
    kinds = _kinds(layout, bank, guests)
    conditions = [f"targetsmith_run_p (regno, nregs, {bank.name}_REG_LAST)"]
    if kinds:
        conditions.append(_either(kinds, "\n              "))
    starts: dict[int, list[int]] = {}
    for group in layout.groups:
        if group.length > 1 and group.first in bank.members and not bank.is_in_port:
            starts.setdefault(group.length, []).append(group.first)
    for length, firsts in sorted(starts.items()):
        conditions.append(f"(nregs != {length} || {_one_of(sorted(set(firsts)))})")
    if not bank.is_general:
        conditions.append(_either([f"nregs == {length}" for length in [1, *sorted(starts)]]))
    if bank.saved_units:
        conditions.append(f"(call_used_or_fixed_reg_p (regno) || size <= {bank.saved_units})")
    return conditions


def _kinds(layout: Layout, bank: Bank, guests: list[Guests]) -> list[str]:
    """The tests for the modes that a bank holds. None if it holds all."""
    vectors = [mode for mode in all_vector_modes(layout) if mode.size in vector_sizes(bank)]
    sizes = sorted({mode.size for mode in vectors})
    kinds = [f"(targetsmith_vector_p (mode) && size == {size})" for size in sizes]
    if bank.is_general:
        return ["!targetsmith_vector_p (mode)", *kinds] if all_vector_modes(layout) else []
    if not layout.allocatable(bank.members):
        return []
    for each in guests:
        if each.bank == bank:
            return kinds + [f"mode == {mode.name}mode" for mode in each.modes]
    if not sizes:
        kinds += [f"(SCALAR_FLOAT_MODE_P (mode) && size == {size})" for size in float_sizes(bank)]
        if integer_size(bank):
            kinds.append(f"(SCALAR_INT_MODE_P (mode) && size <= {integer_size(bank)})")
    return kinds or ["GET_MODE_CLASS (mode) == MODE_CC"]


def _either(tests: list[str], gap: str = " ") -> str:
    return tests[0] if len(tests) == 1 else "(" + f"{gap}|| ".join(tests) + ")"


def _one_of(numbers: list[int]) -> str:
    first, last = numbers[0], numbers[-1]
    step = numbers[1] - first if len(numbers) > 2 else 0
    if step and numbers == list(range(first, last + 1, step)):
        return f"(IN_RANGE (regno, {first}, {last}) && regno % {step} == {first % step})"
    return " || ".join([f"regno == {number}" for number in numbers])


def _vector_test(layout: Layout) -> str:
    cases = "".join([f"  case E_{mode.name}mode:\n" for mode in all_vector_modes(layout)])
    body = f"switch (mode)\n  {{\n{cases}    return true;\n  default:\n    return false;\n  }}"
    return _function("bool", "vector_p", "machine_mode mode", body) if cases else ""


def _vector_hooks(layout: Layout) -> list[Hook]:
    if not all_vector_modes(layout):
        return []
    supported = "return targetsmith_vector_p (mode) || TARGET_VECTOR_MODE_SUPPORTED_P (mode);"
    tieable = (
        "if (targetsmith_vector_p (one) || targetsmith_vector_p (other))\n"
        "  return (targetsmith_vector_p (one) && targetsmith_vector_p (other)\n"
        "          && GET_MODE_SIZE (one) == GET_MODE_SIZE (other));\n"
        "return TARGET_MODES_TIEABLE_P (one, other);"
    )
    return [
        Hook("bool", "vector_mode_supported_p", "machine_mode mode", supported),
        Hook("bool", "modes_tieable_p", "machine_mode one, machine_mode other", tieable),
    ]


def _class_test(layout: Layout, bank: Bank) -> str:
    classes = [each for each in layout.classes if layout.allocatable(each.members) <= bank.members]
    classes = [each for each in classes if each.members & bank.members]
    test = " || ".join([f"rclass == {each.name}" for each in classes]) or "false"
    return _function(
        "bool", f"{bank.name.lower()}_class_p", "reg_class_t rclass", f"return {test};"
    )


def _is_of(bank: Bank, variable: str) -> str:
    return f"targetsmith_{bank.name.lower()}_class_p ({variable})"


def _memory_hooks(guests: list[Guests], detours: list[Detour]) -> list[Hook]:
    """A guest's own patterns make their slot, which must be larger than GCC's would be."""
    cases = [
        f"if ({_is_of(each.bank, 'from')} || {_is_of(each.bank, 'to')})\n  return false;\n"
        for each in guests
    ]
    cases += [
        f"if ({_is_of(source, 'from')} && {_is_of(destination, 'to')})\n"
        f"  return {_either([f'mode == {mode.name}mode' for mode in modes])};\n"
        for source, destination, modes in detours
    ]
    body = "".join(cases) + "return TARGET_SECONDARY_MEMORY_NEEDED (mode, from, to);"
    return [Hook("bool", "secondary_memory_needed", _BETWEEN, body)] if cases else []


def _guest_hooks(guests: list[Guests]) -> list[Hook]:
    if not guests:
        return []

    def either(*classes: str) -> str:
        return " || ".join([_is_of(each.bank, name) for each in guests for name in classes])

    return [
        Hook(
            "bool",
            "can_change_mode_class",
            "machine_mode from, machine_mode to, reg_class_t rclass",
            f"if ({either('rclass')})\n"
            "  return (VECTOR_MODE_P (from) && VECTOR_MODE_P (to)\n"
            "          && GET_MODE_SIZE (from) == GET_MODE_SIZE (to));\n"
            "return TARGET_CAN_CHANGE_MODE_CLASS (from, to, rclass);",
        ),
        Hook(
            "int",
            "register_move_cost",
            _BETWEEN,
            f"if ({either('from', 'to')})\n"
            f"  return VECTOR_MODE_P (mode) ? 2 : from == to ? {GUEST_COPY_COST} : {GUEST_COST};\n"
            "return TARGET_REGISTER_MOVE_COST (mode, from, to);",
        ),
        Hook(
            "int",
            "memory_move_cost",
            "machine_mode mode, reg_class_t rclass, bool in",
            f"bool is_guest = !VECTOR_MODE_P (mode) && ({either('rclass')});\n"
            f"return TARGET_MEMORY_MOVE_COST (mode, is_guest ? GENERAL_REGS : rclass, in)\n"
            f"       + (is_guest ? {GUEST_COST} : 0);",
        ),
        Hook(
            "reg_class_t",
            "secondary_reload",
            "bool in_p, rtx x, reg_class_t rclass, machine_mode mode,\n"
            "                              secondary_reload_info *sri",
            _RELOAD_SIDES
            + "".join([_RELOAD.format(prefix=each.prefix) for each in guests])
            + "return TARGET_SECONDARY_RELOAD (in_p, x, rclass, mode, sri);",
        ),
    ]
