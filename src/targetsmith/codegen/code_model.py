"""How a module's code reaches each symbol. docs/code-models.md has the table."""

from typing import Final, final

from targetsmith.ir import values as ir
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target import operations as op
from targetsmith.target.target import Target

_MODULE_MODELS: Final = ("tiny", "small", "kernel", "medium", "large")
_ABSOLUTE_MODELS: Final = ("tiny", "small", "medlow")
_RELATIVE_MODELS: Final = ("medium", "medany")


@final
class CodeModel:
    """Where `name` is empty or `position_independent` is None, the module's flags decide."""

    def __init__(
        self, module: ir.Module, target: Target, name: str, position_independent: bool | None
    ) -> None:
        roots = [pattern.roots[0] for pattern in target.selection.patterns]
        self._leaves = {root.operation for root in roots if not root.children}
        has_relative = any(root.operation == op.SYMBOL and root.detail for root in roots)
        can_be_independent = has_relative and op.GOT_SYMBOL in self._leaves
        if position_independent is None:
            position_independent = can_be_independent and bool(module.flags.get("PIC Level"))
        elif position_independent and not can_be_independent:
            raise _lacking(target, "position-independent code", "relative_address and got_address")
        name = name or _model_of(module)
        if name in _RELATIVE_MODELS and not has_relative:
            raise _lacking(target, f"the code model '{name}'", "relative_address")
        if name not in _ABSOLUTE_MODELS + _RELATIVE_MODELS:
            raise InputError(f"the code model '{name}' is not supported", Place(module.source.path))
        has_absolute = any(root.operation == op.SYMBOL and not root.detail for root in roots)
        self.is_position_independent: bool = position_independent
        self.is_relative = has_relative and (
            position_independent or name in _RELATIVE_MODELS or not has_absolute
        )
        self._is_library = position_independent and not module.flags.get("PIE Level")

    def leaf(self, value: ir.Global) -> int:
        """The operation that gives an address which is not a thread-local's."""
        may_be_replaced = self.is_position_independent and not value.dso_local
        may_be_null = self.is_relative and value.linkage == "extern_weak"
        if (may_be_replaced or may_be_null) and op.GOT_SYMBOL in self._leaves:
            return op.GOT_SYMBOL
        return op.SYMBOL

    def thread_leaf(self, value: ir.Global) -> int:
        """That of the model which is asked for, or of a faster one that is sure to work."""
        if value.thread_local == "localexec":
            return op.THREAD_SYMBOL
        if self._is_library:
            return op.GOT_THREAD_SYMBOL if value.thread_local == "initialexec" else op.THREAD_INDEX
        if value.dso_local or op.GOT_THREAD_SYMBOL not in self._leaves:
            return op.THREAD_SYMBOL
        return op.GOT_THREAD_SYMBOL


def _model_of(module: ir.Module) -> str:
    number = module.flags.get("Code Model", 1)
    if isinstance(number, int) and 0 <= number < len(_MODULE_MODELS):
        return _MODULE_MODELS[number]
    return str(number)


def _lacking(target: Target, what: str, nodes: str) -> InputError:
    note = Note(f"it needs patterns for {nodes}")
    return InputError(f"{what} is not supported for '{target.name}'", target.place, [note])
