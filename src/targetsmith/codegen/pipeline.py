"""The passes that take a function from its graph to its final instructions, in order."""

import sys
from collections.abc import Callable
from time import perf_counter
from typing import Final, NamedTuple, final

from targetsmith.codegen.accumulator.expansion import expand_routines
from targetsmith.codegen.allocate.allocator import allocate_registers
from targetsmith.codegen.backend import Backend
from targetsmith.codegen.combine.addresses import share_addresses
from targetsmith.codegen.combine.combiner import combine
from targetsmith.codegen.combine.old_values import retire_old_values
from targetsmith.codegen.combine.strength import reduce_strength
from targetsmith.codegen.dump import function_text
from targetsmith.codegen.flow import prepare_loops
from targetsmith.codegen.frame.frame import lay_out_frame
from targetsmith.codegen.function import Function
from targetsmith.codegen.layout.branches import finish_branches
from targetsmith.codegen.layout.delay_slots import fill_delay_slots
from targetsmith.codegen.layout.gaps import fill_gaps, schedule
from targetsmith.codegen.layout.order import order_blocks
from targetsmith.codegen.layout.tails import merge_tails
from targetsmith.codegen.legalize.expand import expand
from targetsmith.codegen.legalize.legalizer import legalize
from targetsmith.codegen.legalize.words import address_words
from targetsmith.codegen.machine.hoist import hoist_and_merge
from targetsmith.codegen.machine.sink import sink
from targetsmith.codegen.machine.tidy import tidy
from targetsmith.codegen.select.fusion import fuse_branches, fuse_values
from targetsmith.codegen.select.joint import join_roots
from targetsmith.codegen.select.selector import select_instructions
from targetsmith.codegen.select.stepping import step_pointers
from targetsmith.codegen.verify import verify
from targetsmith.support.errors import InputError, Note

Observer = Callable[[str, Function, Backend], None]


class Options(NamedTuple):
    level: int = 2
    """0 runs only the required passes."""
    optimize_size: bool = False
    verify: bool = False
    """Check the function after each pass, and the allocation."""
    print_after: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()
    time_passes: bool = False
    position_independent: bool | None = None
    """None leaves it to the module, like an empty `code_model` or `frame_pointer`."""
    code_model: str = ""
    frame_pointer: str = ""
    """Which functions keep one: `all`, `non-leaf` or `none`."""
    function_sections: bool = False
    data_sections: bool = False
    marks_spills: bool = False
    jobs: int = 1
    observer: Observer | None = None
    """Is called before each pass that runs, with its name, and last with EMIT."""


class Pass(NamedTuple):
    name: str
    run: Callable[[Function, Backend], None]
    required: bool = False


PIPELINE: Final = (
    Pass("strength", lambda f, back: reduce_strength(f, back.rules)),
    Pass("fuse", lambda f, back: fuse_values(f, back.planner(f), back.fusible)),
    Pass("legalize", lambda f, back: legalize(f, back.planner(f)), required=True),
    Pass("combine", lambda f, back: combine(f, back.planner(f))),
    Pass("expand", lambda f, back: expand(f, back.planner(f)), required=True),
    Pass("words", lambda f, back: address_words(f, back.planner(f)), required=True),
    Pass("loops", lambda f, back: prepare_loops(f), required=True),
    Pass("addresses", lambda f, back: share_addresses(f, back.rules)),
    Pass("step", lambda f, back: step_pointers(f, back.joint_rules)),
    Pass("join", lambda f, back: join_roots(f, back.joint_rules)),
    Pass("old-values", lambda f, back: retire_old_values(f, back.rules)),
    Pass("fuse-branches", lambda f, back: fuse_branches(f, back.planner(f), back.fusible)),
    Pass("select", lambda f, back: select_instructions(f, back.rules), required=True),
    Pass("hoist", lambda f, back: hoist_and_merge(f)),
    Pass("sink", lambda f, back: sink(f)),
    Pass(
        "allocate",
        lambda f, back: allocate_registers(f, back.registers, back.short_forms),
        required=True,
    ),
    Pass("tidy", lambda f, back: tidy(f, back.registers)),
    Pass("frame", lambda f, back: lay_out_frame(f, back.rules), required=True),
    Pass("tails", lambda f, back: merge_tails(f)),
    Pass("schedule", lambda f, back: schedule(f, back.rules, back.hazards)),
    Pass("order", lambda f, back: order_blocks(f, back.rules)),
    Pass("branches", lambda f, back: finish_branches(f, back.rules), required=True),
    Pass("accumulator", lambda f, back: expand_routines(f, back.rules), required=True),
    Pass("delay-slots", lambda f, back: fill_delay_slots(f, back.registers, back.hazards)),
    Pass("gaps", lambda f, back: fill_gaps(f, back.rules, back.hazards), required=True),
)
TRANSLATE: Final = "translate"
"""What makes the graph, before the passes."""
EMIT: Final = "emit"


@final
class Pipeline:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._seconds: dict[str, float] = {}
        self._mark = perf_counter()
        _check_names(
            options.print_after, [TRANSLATE, *[each.name for each in PIPELINE], "all"], "pass"
        )
        _check_names(
            options.disabled, [each.name for each in PIPELINE if not each.required], "optional pass"
        )

    def run(self, function: Function, backend: Backend) -> None:
        function.is_checked = self._options.verify
        self._after(TRANSLATE, function, backend)
        observer = self._options.observer
        for each in PIPELINE:
            if each.required or (function.optimize and each.name not in self._options.disabled):
                if observer is not None:
                    observer(each.name, function, backend)
                try:
                    each.run(function, backend)
                    self._after(each.name, function, backend)
                except AssertionError as error:
                    raise AssertionError(
                        f"pass '{each.name}' on {function.name}: {error}"
                    ) from error
        if observer is not None:
            observer(EMIT, function, backend)

    def _after(self, name: str, function: Function, backend: Backend) -> None:
        self.charge(name)
        wanted = self._options.print_after
        if name in wanted or "all" in wanted:
            text = function_text(function, backend.registers.names)
            print(f"; after {name}\n{text}", file=sys.stderr)
        if self._options.verify:
            verify(function)
            self.charge("verify")

    def charge(self, name: str) -> None:
        """Count the time since the last call towards a step."""
        if self._options.time_passes:
            now = perf_counter()
            self._seconds[name] = self._seconds.get(name, 0.0) + now - self._mark
            self._mark = now

    def report_times(self) -> None:
        if self._options.time_passes:
            total = sum(self._seconds.values())
            for name, seconds in [*self._seconds.items(), ("total", total)]:
                share = 100 * seconds / total if total else 0.0
                print(f"{name:12} {1000 * seconds:9.1f} ms {share:5.1f}%", file=sys.stderr)


def _check_names(names: tuple[str, ...], known: list[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"there is no {kind} '{name}'", None, [Note(f"there are: {', '.join(known)}")]
            )
