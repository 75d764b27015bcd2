"""Small functions that need all that C needs beside its operations.

Each is compiled to an object, so that encodings and relocations are tried too.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Final

from targetsmith.codegen.compiler import compile_module
from targetsmith.codegen.pipeline import Options
from targetsmith.codegen.startup import emit_support_function
from targetsmith.driver.modules import read_for
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import InputError, Note
from targetsmith.support.source import Source
from targetsmith.target.model import NONE
from targetsmith.target.target import Target
from targetsmith.workbench.check.subject import Subject

_PATH: Final = "<probe>"
_RUNTIME: Final = ("_start", "__set_thread_pointer", "setjmp", "longjmp")
_DECLARATIONS: Final = """
@data = external global [64 x iP]
@local = thread_local global iP 0
declare void @other(...)
declare iP @fixed(iP, i8, i64, double, iP, iP, iP, iP, iP, iP, float)
declare void @llvm.va_start(ptr)
declare void @llvm.trap()
"""
_PROBES: Final = {
    "a constant": """void @f(ptr %p) {
  store volatile i64 -81985529216486896, ptr %p
  store volatile i64 1311768467463790320, ptr %p
  store volatile i64 -4294967296, ptr %p
  store volatile i64 9223372034707292159, ptr %p
  store volatile i8 -86, ptr %p
  store volatile double 0.1, ptr %p
  ret void""",
    "the address of a global": """ptr @f() {
  %v = load volatile iP, ptr getelementptr (iP, ptr @data, iP 33)
  store volatile iP %v, ptr @local
  store volatile ptr @f, ptr @data
  ret ptr @data""",
    "a call": """i64 @f(iP %a, i8 %b, i64 %c, double %d, float %e) {
  %r = call iP @fixed(iP %a, i8 %b, i64 %c, double %d, iP 1, iP 2, iP 3, iP 4, iP 5, iP 6, float %e)
  call void (...) @other(iP %r, i64 %c, double %d, ptr byval([5 x iP]) @data)
  ret i64 %c""",
    "a call through a pointer": """double @f(ptr %p) {
  %r = call double %p()
  ret double %r""",
    "a variadic function": """void @f(ptr %p, ...) {
  call void @llvm.va_start(ptr %p)
  ret void""",
    "a loop": """iP @f(ptr %p, iP %n) {
entry:
  br label %loop
loop:
  %i = phi iP [0, %entry], [%next, %join]
  %byte = load volatile i8, ptr %p
  %test = icmp slt i8 %byte, 5
  br i1 %test, label %then, label %else
then:
  call void (...) @other()
  br label %join
else:
  store volatile iP %i, ptr %p
  br label %join
join:
  %next = add iP %i, 1
  %more = icmp ult iP %next, %n
  br i1 %more, label %loop, label %end
end:
  ret iP %i""",
    "an endless loop": """void @f(ptr %p) {
entry:
  br label %loop
loop:
  store volatile i8 0, ptr %p
  br label %loop""",
    "a computed goto": """void @f(ptr %p) {
entry:
  store volatile ptr blockaddress(@f, %one), ptr @data
  indirectbr ptr %p, [label %one, label %two]
one:
  call void @llvm.trap()
  unreachable
two:
  ret void""",
    "a large frame": """iP @f(iP %a) {
  %near = alloca iP
  %array = alloca [FRAME x i8]
  %far = alloca iP
  store volatile iP %a, ptr %far
  store volatile iP %a, ptr %near
  call void (...) @other(ptr %array)
  %r = load volatile iP, ptr %far
  ret iP %r""",
}
_WITH_FRAME_POINTER: Final = {
    "an array of variable length": """void @f(iP %n) {
  %array = alloca i8, iP %n
  call void (...) @other(ptr %array)
  ret void"""
}


def run_probes(subject: Subject, target: Target) -> None:
    seen = {finding.message for finding in subject.findings}
    for need, error in _failures(target):
        if not any(message.endswith(error.message) for message in seen):
            seen.add(error.message)
            notes = [note for note in error.notes if not note.place or note.place.path != _PATH]
            place = error.place if error.place and error.place.path != _PATH else target.place
            located = InputError(error.message, place, [Note(f"{need} needs it"), *notes])
            subject.add("cannot-compile", located)


def _failures(target: Target) -> Iterator[tuple[str, InputError]]:
    bits = target.pointer_bits
    probes = _PROBES | ({} if target.abi.frame_pointer == NONE else _WITH_FRAME_POINTER)
    for need, text in probes.items():
        text = f"{_DECLARATIONS}define {text}\n}}\n".replace("iP", f"i{bits}")
        source = Source(_PATH, text.replace("FRAME", str(min(1 << bits - 3, 70000))))
        try:
            streamer = ObjectStreamer(target, _PATH)
            compile_module(read_for(source, target), target, streamer, Options())
            streamer.finish()
        except InputError as error:
            yield need, error
    written = target.linking.runtime_assembly
    is_bare = target.host_calls is None and target.board.halt is not None
    for name in (*_RUNTIME, "__halt" if is_bare else "__host_call"):
        if any(fnmatchcase(name, each) for own in written for each in own.names):
            continue
        try:
            streamer = ObjectStreamer(target, _PATH)
            emit_support_function(name, target, streamer)
            streamer.finish()
        except InputError as error:
            yield "the runtime", error
