"""What a function's attributes ask of its frame."""

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.function import Function
from targetsmith.codegen.translate.signatures import check_soft_float
from targetsmith.ir import types
from targetsmith.ir import values as ir
from targetsmith.mc.dwarf.machine import has_call_frames
from targetsmith.target.model import NONE
from targetsmith.target.target import Target


def read_attributes(
    function: Function, source: ir.Function, target: Target, frame_pointer: str
) -> None:
    """A `frame_pointer` that is not empty overrides the function's own."""
    attributes, abi = source.signature.attributes, target.abi
    check_soft_float(source, abi)
    function.is_naked = function.abandons_frame = "naked" in attributes
    if "interrupt" in attributes:
        _make_handler(function, source.signature, target)
    kept = frame_pointer or attributes.get("frame-pointer", "none")
    if abi.frame_pointer != NONE and not function.is_naked:
        function.keeps_frame_pointer = kept == "all" or (kept == "non-leaf" and _calls(source))
    function.has_lines = source.subprogram is not None
    if needs_unwinding(source) or function.has_lines:
        function.describes_frame = has_call_frames(target)


def needs_unwinding(source: ir.Function) -> bool:
    attributes = source.signature.attributes
    return "nounwind" not in attributes or "uwtable" in attributes or source.personality is not None


def _make_handler(function: Function, signature: ir.Signature, target: Target) -> None:
    kind, returns = signature.attributes["interrupt"], target.abi.interrupt_returns
    if kind not in returns and "" not in returns:
        known = ", ".join([f"'{each}'" for each in returns]) or "none"
        raise Unsupported(
            f"an interrupt of the kind '{kind}' is not supported: "
            f"the InterruptReturn records of '{target.name}' have {known}"
        )
    if signature.parameters or signature.type.result.kind != types.VOID:
        raise Unsupported("an interrupt function can have neither parameters nor a result")
    function.interrupt_return = returns[kind if kind in returns else ""]


def _calls(source: ir.Function) -> bool:
    for block in source.blocks:
        for instruction in block.instructions:
            if instruction.signature is not ir.NO_SIGNATURE:
                callee = instruction.operands[-1]
                is_intrinsic = isinstance(callee, ir.Function) and bool(callee.intrinsic)
                if not is_intrinsic and not isinstance(callee, ir.InlineAsm):
                    return True
    return False
