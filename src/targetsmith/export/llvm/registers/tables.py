"""All that the parts of the register file are written from."""

from __future__ import annotations

from typing import final

from targetsmith.export.llvm.names import check_name, only_target
from targetsmith.export.llvm.releases import Release
from targetsmith.support.errors import InputError, Place
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.target.registers.bank import RegisterBank
from targetsmith.target.registers.inference import ClassGraph, ClassNode
from targetsmith.target.registers.lanes import Lanes
from targetsmith.target.registers.parts import Register, qualified
from targetsmith.target.registers.pressure import Pressure


@final
class Tables:
    def __init__(self, records: Records, release: Release, long_strings: bool) -> None:
        self.release = release
        self.long_strings = long_strings
        self.target = only_target(records).name
        self.info = f"{self.target}GenRegisterInfo"
        self.bank = RegisterBank(records)
        if not self.bank.classes:
            raise InputError("there is no 'RegisterClass'", Place(records.path))
        self.registers = self.bank.registers
        self.indices = self.bank.indices
        self.graph = ClassGraph(self.bank)
        self.nodes = self.graph.nodes
        self.lanes = Lanes(self.bank)
        self.pressure = Pressure(self.graph)
        self.namespace = self.registers[0].namespace
        self.base_classes = _base_classes(self.nodes)
        self._names = ["", *[qualified(each.namespace, each.name) for each in self.registers]]
        for record in self._named_records():
            check_name(record)

    def name(self, register: Register) -> str:
        return self._names[register.number]

    def names(self, registers: list[Register]) -> list[str]:
        return [self._names[register.number] for register in registers]

    def _named_records(self) -> list[Record]:
        bank = self.bank
        return (
            [each.record for each in bank.registers]
            + [each.record for each in bank.classes]
            + [each.record for each in bank.conventions]
            + [each.record for each in bank.indices if each.record is not None]
            + bank.records.derived("RegAltNameIndex")
            + bank.records.derived("HwMode")
        )


def class_name(node: ClassNode, suffix: str) -> str:
    return qualified(node.register_class.namespace, node.name + suffix)


def _base_classes(nodes: list[ClassNode]) -> list[ClassNode]:
    ranked: list[tuple[int, int]] = []
    for node in nodes:
        order = node.register_class.record.optional_int("BaseClassOrder")
        if order is not None and not node.register_class.is_inferred:
            ranked.append((order, node.number))
    return [nodes[number] for _, number in sorted(ranked)]
