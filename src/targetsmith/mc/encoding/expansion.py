"""Pseudo instructions whose expansion depends on their operands: `AssemblerExpansion`."""

from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.encoding.encoder import instantiate
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.support.errors import InputError
from targetsmith.target.assembly import Case
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target

MAX_DEPTH: Final = 80
MAX_STEPS: Final = 4096


def accepts(case: Case, pseudo: MCInstruction) -> bool:
    for index, test in case.tests:
        value = pseudo.operands[index]
        if not isinstance(value, int) or not evaluate(test, value):
            return False
    return True


@final
class Expander:
    """For one pseudo instruction. `new_label` makes a name from its first letters."""

    def __init__(self, target: Target, is_pic: bool, new_label: Callable[[str], str]) -> None:
        self._target = target
        self._cases = target.assembly.cases
        self._is_pic = is_pic
        self._new_label = new_label
        self._steps = 0

    def expand(self, pseudo: MCInstruction, depth: int = 0) -> list[MCInstruction | str]:
        """Instructions, and the labels between them."""
        best: list[MCInstruction | str] | None = None
        for case in self._cases[pseudo.instruction.number]:
            if (best is None or case.is_alternative) and (self._is_pic or not case.needs_pic):
                if (best is None or len(case.steps) < len(best)) and accepts(case, pseudo):
                    found = self._apply(case, pseudo, depth)
                    best = found if best is None or len(found) < len(best) else best
        if best is None:
            name = pseudo.instruction.name
            raise InputError(f"no AssemblerExpansion of {name} takes these operands")
        return best

    def _apply(self, case: Case, pseudo: MCInstruction, depth: int) -> list[MCInstruction | str]:
        self._steps += len(case.steps)
        if depth == MAX_DEPTH or self._steps > MAX_STEPS:
            raise InputError(f"the expansion of {pseudo.instruction.name} does not end")
        result: list[MCInstruction | str] = []
        variables = pseudo.operands
        if case.label:
            label = self._new_label(case.label)
            result.append(label)
            variables = [*variables, Expression(label)]
        for step in case.steps:
            part = instantiate(self._target, step, variables)
            if step.instruction in self._cases:
                result += self.expand(part, depth + 1)
            else:
                result.append(part)
        return result
