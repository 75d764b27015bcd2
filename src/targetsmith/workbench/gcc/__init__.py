"""Read the register tables of a GCC port, explain them and check them. See docs/gcc.md."""

from targetsmith.workbench.findings import Finding
from targetsmith.workbench.gcc.explanation import explain
from targetsmith.workbench.gcc.port import Port, read_port
from targetsmith.workbench.gcc.rules import check

__all__ = ["Finding", "Port", "check", "explain", "read_port"]
