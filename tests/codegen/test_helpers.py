"""No runtime helper ends up calling itself, through its own code or through a derivation."""

from graphlib import TopologicalSorter

import pytest

import targetsmith
from targetsmith.driver.runtime import C_LIBRARY, HELPERS, Runtime
from targetsmith.mc.objects.elf import LOCAL
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.support.source import Source

CPUS = [(entry.name, "") for entry in targetsmith.registered_targets()[0]]
CPUS += [("riscv32", "rv32i"), ("riscv64", "rv64i")]
COMPILERS_OWN = ("memcpy", "memmove", "memset")


def referenced(piece):
    relocations = [each for section in piece.sections for each in section.relocations]
    return {each.symbol.name for each in relocations if each.symbol.binding != LOCAL}


@pytest.mark.parametrize(("name", "march"), CPUS)
def test_a_function_that_calls_itself_would_show(name, march):
    target = targetsmith.load_target(name, march=march)
    text = "define void @again() {\n call void @again()\n ret void\n}\n"
    data = targetsmith.compile_ir(Source("again.ll", text), target, output="object")
    assert referenced(read_elf(data, "again.o", target)) == {"again"}


@pytest.mark.parametrize(("name", "march"), CPUS)
def test_the_calls_between_helpers_have_no_cycle(name, march):
    target = targetsmith.load_target(name, march=march)
    runtime = Runtime(target, targetsmith.Settings(), [*C_LIBRARY, *HELPERS])
    pending = [*runtime.folder("helpers").units, *COMPILERS_OWN]
    assert "__udivsi3" in pending
    calls = {}
    for helper in pending:
        if helper not in calls:
            calls[helper] = referenced(runtime.object_for(helper, False))
            pending += calls[helper]
    TopologicalSorter(calls).prepare()
