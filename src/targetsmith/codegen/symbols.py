"""The names that globals and labels have in the output."""

from typing import final

from targetsmith.ir.values import Function, Global
from targetsmith.target.model import NONE
from targetsmith.target.target import Target


@final
class Symbols:
    def __init__(self, target: Target) -> None:
        self.private_prefix = target.assembly.syntax.private_prefix
        self.has_threads = target.abi.thread_pointer != NONE

    def name(self, value: Global) -> str:
        name = value.name.removeprefix("\x01")
        return self.private_prefix + name if value.linkage == "private" else name

    def is_thread_local(self, value: Global) -> bool:
        return self.has_threads and bool(value.thread_local)

    def taken_label(self, function: Function, block_name: str) -> str:
        """The label of a block whose address is taken."""
        return f"{self.private_prefix}{function.name}.at.{block_name}"
