"""A target's own directives around a function: its templates, its hooks and its features."""

import re
from typing import Final

from targetsmith.mc.hooks import FunctionView, SavedRegisterView, call_hook
from targetsmith.mc.printer import Printer
from targetsmith.mc.streamer import FrameSummary
from targetsmith.target.assembly import CHANGE_FEATURES, PLACEHOLDER, RESTORE_MODE, SAVE_MODE
from targetsmith.target.model import NONE
from targetsmith.target.target import Target

_PLACEHOLDER: Final = re.compile(PLACEHOLDER)


def view_function(target: Target, printer: Printer, name: str, frame: FrameSummary) -> FunctionView:
    saved = [
        SavedRegisterView(
            printer.registers[register],
            target.registers[register].encoding,
            tuple([group.name for group in target.classes if register in group.members]),
            offset,
        )
        for register, offset in frame.saved
    ]
    return FunctionView(
        printer.symbol(name),
        printer.registers[frame.frame_register],
        frame.size,
        "" if frame.return_register == NONE else printer.registers[frame.return_register],
        tuple(saved),
    )


def function_directives(
    target: Target, function: FunctionView, templates: tuple[str, ...], hook: str = ""
) -> list[str]:
    lines = [
        _PLACEHOLDER.sub(lambda match: _fill(function, match[1], match[2]), template)
        for template in templates
    ]
    if hook:
        lines += call_hook(target, hook, function).split("\n")
    return [line.strip() for line in lines if line.strip()]


def feature_directives(first: Target, wanted: Target, has_saved_mode: bool) -> list[str]:
    """What takes an assembler from the file's features, or from a saved mode, to those wanted."""
    accepted = first.assembly.directives.accepted
    texts = {each.action: "\t".join(each.words) for each in accepted if not each.changes}
    if CHANGE_FEATURES not in texts or SAVE_MODE not in texts or RESTORE_MODE not in texts:
        return []
    lines = [texts[RESTORE_MODE]] if has_saved_mode else []
    if wanted is first:
        return lines
    lines.append(texts[SAVE_MODE])
    own = {each.changes[0]: each.words for each in accepted if len(each.changes) == 1}
    changes = ["-" + name for name in sorted(first.features - wanted.features)]
    changes += ["+" + name for name in sorted(wanted.features - first.features)]
    named = [each for each in changes if f"_{each[1:]}" in f"{first.arch}{wanted.arch}"]
    if named:
        lines.append(", ".join([texts[CHANGE_FEATURES], *named]))
    return lines + ["\t".join(own[each]) for each in changes if each in own and each not in named]


def _fill(function: FunctionView, fact: str, register_class: str | None) -> str:
    saved = [s for s in function.saved if not register_class or register_class in s.classes]
    if fact == "saved_mask":
        return f"0x{sum({1 << register.encoding for register in saved}):08x}"
    if fact == "saved_offset":
        return str(max([register.offset for register in saved], default=0))
    if fact == "frame_size":
        return str(function.frame_size)
    if fact == "frame_register":
        return function.frame_register
    return function.return_register if fact == "return_register" else function.name
