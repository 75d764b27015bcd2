"""All that the parts of the register file are written from."""

from __future__ import annotations

import re
from typing import Final, final

from targetsmith.export.llvm.releases import Release
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.target.registers.bank import RegisterBank
from targetsmith.target.registers.inference import ClassGraph, ClassNode
from targetsmith.target.registers.lanes import Lanes
from targetsmith.target.registers.parts import Register, qualified
from targetsmith.target.registers.pressure import Pressure

_WORD: Final = re.compile(r"\w*", re.ASCII)
_NAMESPACE: Final = re.compile(r"(\w+(::\w+)*)?", re.ASCII)


@final
class Tables:
    def __init__(self, records: Records, release: Release) -> None:
        self.release = release
        target = _only_target(records)
        self.target = target.name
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
        for record in [target, *self._named_records()]:
            _check_name(record)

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


def _check_name(record: Record) -> None:
    """Names become C++, where anything but a word would be code."""
    if not _WORD.fullmatch(record.name):
        raise record.error(f"'{record.name}' cannot be a name in C++")
    if not _NAMESPACE.fullmatch(record.optional_str("Namespace") or ""):
        raise record.error(f"the namespace of '{record.name}' is no name in C++", "Namespace")


def _only_target(records: Records) -> Record:
    targets = records.derived("Target")
    if not targets:
        raise InputError("there is no record of the class 'Target'", Place(records.path))
    if len(targets) > 1:
        note = Note("the other is here", targets[0].place)
        raise targets[1].error("there are two records of the class 'Target'", notes=[note])
    return targets[0]


def _base_classes(nodes: list[ClassNode]) -> list[ClassNode]:
    ranked: list[tuple[int, int]] = []
    for node in nodes:
        order = node.register_class.record.optional_int("BaseClassOrder")
        if order is not None and not node.register_class.is_inferred:
            ranked.append((order, node.number))
    return [nodes[number] for _, number in sorted(ranked)]
