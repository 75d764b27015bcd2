"""Targetsmith: describe a CPU in TableGen, and C runs on it.

docs/python.md describes these calls. Each is imported on first use, so that a command pays only
for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from targetsmith.driver.commands import build, compile_file, run, simulator
    from targetsmith.driver.images import build_images
    from targetsmith.driver.modules import compile_ir
    from targetsmith.driver.settings import Image, Settings
    from targetsmith.driver.templates import new_description
    from targetsmith.sim.result import Result
    from targetsmith.sim.simulator import Simulator
    from targetsmith.support.errors import InputError
    from targetsmith.target.plugins import TargetEntry, registered_targets
    from targetsmith.target.registry import load_target
    from targetsmith.target.target import Target
    from targetsmith.workbench.check import check
    from targetsmith.workbench.compare import Comparison, Program, Setup, compare
    from targetsmith.workbench.explain.functions import explain_function
    from targetsmith.workbench.explain.lookup import explain
    from targetsmith.workbench.report.page import report

__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "Image",
    "InputError",
    "Program",
    "Result",
    "Settings",
    "Setup",
    "Simulator",
    "Target",
    "TargetEntry",
    "build",
    "build_images",
    "check",
    "compare",
    "compile_file",
    "compile_ir",
    "explain",
    "explain_function",
    "load_target",
    "new_description",
    "registered_targets",
    "report",
    "run",
    "simulator",
]

_MODULES = {
    "Comparison": "workbench.compare",
    "Image": "driver.settings",
    "InputError": "support.errors",
    "Program": "workbench.compare",
    "Result": "sim.result",
    "Settings": "driver.settings",
    "Setup": "workbench.compare",
    "Simulator": "sim.simulator",
    "Target": "target.target",
    "TargetEntry": "target.plugins",
    "build": "driver.commands",
    "build_images": "driver.images",
    "check": "workbench.check",
    "compare": "workbench.compare",
    "compile_file": "driver.commands",
    "compile_ir": "driver.modules",
    "explain": "workbench.explain.lookup",
    "explain_function": "workbench.explain.functions",
    "load_target": "target.registry",
    "new_description": "driver.templates",
    "registered_targets": "target.plugins",
    "report": "workbench.report.page",
    "run": "driver.commands",
    "simulator": "driver.commands",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
