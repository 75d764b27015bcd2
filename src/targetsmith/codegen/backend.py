"""All that the code generator derives from a target, made once and kept."""

from typing import Final, final

from targetsmith.codegen.frame.scratch import scratch_registers
from targetsmith.codegen.function import Function
from targetsmith.codegen.layout.hazards import Hazards
from targetsmith.codegen.legalize.helpers import rank
from targetsmith.codegen.legalize.planner import Planner
from targetsmith.codegen.machine.short_forms import ShortForms
from targetsmith.codegen.select.fusion import Fusible
from targetsmith.codegen.select.joint import JointRules
from targetsmith.codegen.select.rules import Rules
from targetsmith.codegen.symbols import Symbols
from targetsmith.target.target import Target


@final
class Backend:
    def __init__(self, target: Target, is_relative: bool) -> None:
        self.target = target
        self.rules = Rules(target, is_relative)
        self.registers = self.rules.registers
        self.registers.scratch = scratch_registers(self.rules)
        self.fusible = Fusible(self.rules)
        self.joint_rules = JointRules(self.rules)
        self.short_forms = ShortForms(target, self.registers)
        self.symbols = Symbols(target)
        sizes = [
            each.size for each in target.instructions if each.fixed_mask and not each.unavailable
        ]
        unit = target.code_space.unit_bytes
        self.code_alignment = unit * min([size & -size for size in sizes], default=1)
        self.hazards = Hazards(self.rules)
        self._planners: dict[tuple[int, bool], Planner] = {}

    def planner(self, function: Function) -> Planner:
        key = (rank(function.name), function.optimize_size)
        if key not in self._planners:
            self._planners[key] = Planner(self.rules, key[0], key[1])
        return self._planners[key]

    def new_function(self, name: str) -> Function:
        return Function(name, f"{self.symbols.private_prefix}{name}.")


_backends: Final[dict[tuple[str, bool], Backend]] = {}


def backend_for(target: Target, is_relative: bool = False) -> Backend:
    """`is_relative` says that symbols are reached from the pc."""
    key = (target.key, is_relative)
    if key not in _backends:
        _backends[key] = Backend(target, is_relative)
    return _backends[key]
