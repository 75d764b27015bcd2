"""Register allocation, step by step.

Needs: SSA form, with the blocks in reverse post-order. Gives: physical registers, and no phis in
the code. A virtual register remains only where a value moves from one stack slot to another.
"""

from targetsmith.codegen.allocate.assign import Assigner
from targetsmith.codegen.allocate.checker import Checker
from targetsmith.codegen.allocate.coalesce import coalesce
from targetsmith.codegen.allocate.compact import Compactor
from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.resolve import Resolver
from targetsmith.codegen.function import Function
from targetsmith.codegen.machine.short_forms import ShortForms
from targetsmith.codegen.machine.ties import satisfy_ties
from targetsmith.codegen.registers import RegisterFile


def allocate_registers(function: Function, registers: RegisterFile, forms: ShortForms) -> None:
    satisfy_ties(function)
    checker = Checker(function, registers) if function.is_checked else None
    liveness = Liveness(function, registers)
    coalesce(liveness)
    assigner = Assigner(liveness)
    assigner.run()
    if forms.exist and function.optimize:
        Compactor(liveness, assigner, forms).run()
    Resolver(liveness, assigner).run()
    if checker is not None:
        checker.check()
    for block in function.blocks:
        block.merges = []
    function.is_allocated = True
