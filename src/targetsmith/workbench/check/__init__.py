"""Find the mistakes in a description before any program is compiled. See docs/check.md."""

from targetsmith.workbench.check.checker import check
from targetsmith.workbench.check.verdict import Verdict

__all__ = ["Verdict", "check"]
