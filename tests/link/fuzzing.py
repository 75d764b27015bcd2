"""Damage good objects, archives and scripts, and see that nothing but an error comes of it.

For a long run: PYTHONPATH=tests python tests/link/fuzzing.py CPU_SECONDS [FIRST_SEED]
"""

import faulthandler
import random
import re
import resource
import signal
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from oracles import ZIG

from targetsmith import InputError, load_target
from targetsmith.driver.image_formats import WRITERS
from targetsmith.driver.images import images_of
from targetsmith.driver.settings import Image
from targetsmith.mc.link.archives import Archive
from targetsmith.mc.link.linker import link
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.link.reports import link_map, memory_usage
from targetsmith.mc.link.script.reader import read_definition, read_script
from targetsmith.mc.link.script.syntax import Script
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.elf_writer import write_elf
from targetsmith.mc.objects.files import load_program
from targetsmith.support.source import Source

FIRST = """
inline int shared() { static int calls; return ++calls; }
extern "C" {
extern __thread int counter;
extern int __start_table[], absent(void) __attribute__((weak)), other(int);
int entry __attribute__((section("table"))) = 1;
__attribute__((constructor(200), aligned(16))) void first() { counter = shared(); }
int _start(int n) { return absent ? absent() : other(n + __start_table[0]) + shared(); }
}
"""
SECOND = """
inline int shared() { static int calls; return ++calls; }
extern "C" {
__thread int counter = 3;
asm(".comm merged, 8, 4");
extern int merged;
void __tls_get_addr() {}
int other(int n) { while (n--) merged += shared(); return merged; }
}
"""
CPUS = {
    ("riscv32", "rv32imc"): "-march=rv32imc -fPIC",
    ("riscv64", "rv64im"): "-march=rv64im -mcmodel=medany -gline-tables-only",
    ("mips", ""): "-march=mips32r2 -msoft-float -mno-abicalls -mno-gpopt -ftls-model=local-exec",
}
EDGES = [
    0,
    1,
    2,
    3,
    4,
    8,
    17,
    43,
    51,
    0x7F,
    0x80,
    0xFF,
    0x100,
    0xFFF2,
    1 << 24,
    1 << 27,
    2**31,
    2**32 - 1,
]
SCRIPTS = Path(__file__).parent / "scripts"
LONGEST_SECONDS = 10
MOST_MEMORY = 2 << 30


@cache
def samples():
    """For each CPU: its target, an object, an archive with and one without an index."""
    found = []
    for (name, march), flags in CPUS.items():
        with TemporaryDirectory() as folder:
            command = [ZIG, "clang", f"--target={name}-unknown-elf", *flags.split(), "-O1", "-xc++"]
            command += [
                "-fno-inline",
                "-ffunction-sections",
                "-fdebug-compilation-dir=.",
                "-c",
                "-",
            ]
            for text, output in [(FIRST, "first.o"), (SECOND, "with a rather long name.o")]:
                subprocess.run(
                    [*command, "-o", output], input=text.encode(), cwd=folder, check=True
                )
            for mode in ("rcs", "rcS"):
                subprocess.run(
                    [ZIG, "ar", mode, f"{mode[2] == 's'}.a", output], cwd=folder, check=True
                )
            files = [Path(folder, each).read_bytes() for each in ("first.o", "True.a", "False.a")]
        found.append((load_target(name, march=march), *files))
    return found


def damaged(whole, rng, order):
    data = bytearray(whole)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at, style = rng.randrange(len(data)), rng.random()
        if style < 0.3:
            data[at] = rng.choice([data[at] ^ 1 << rng.randrange(8), rng.randrange(256)])
        elif style < 0.75:
            data[at & -4 : (at & -4) + 4] = rng.choice(EDGES).to_bytes(4, order)
        elif style < 0.97:
            source, size = rng.randrange(len(whole)) & -4, rng.choice([4, 8, 12, 24, 40])
            part = whole[source : source + size]
            data[at & -4 : (at & -4) + len(part)] = part
        else:
            del data[at + 1 :]
    return bytes(data)


@cache
def script_words():
    texts = [path.read_text() for path in sorted(SCRIPTS.glob("*.ld"))]
    return [re.findall(r"[\w.$]+\s*|\S\s*", re.sub(r"(?s)/\*.*?\*/", "", text)) for text in texts]


def damaged_script(rng):
    """Mostly, a word gives way to one that starts alike, so that the script can still be read."""
    words = list(rng.choice(script_words()))
    for _ in range(rng.choice([0, 1, 1, 2, 4])):
        at, style, others = rng.randrange(len(words)), rng.random(), rng.choice(script_words())
        if words[at][0].isdigit():
            words[at] = f"{rng.choice([*EDGES, 2**63, 2**64 - 1]):#x} "
        elif style < 0.7:
            alike = [word for word in others if word[0] == words[at][0]]
            words[at] = rng.choice(alike or others)
        else:
            start = rng.randrange(len(others))
            words[at : at + rng.randrange(4)] = others[start : start + rng.randrange(9)]
    return Source("a.ld", "".join(words))


def report(layout):
    assert link_map(layout) and memory_usage(layout)


def linked(target, first, archive, options, image=None):
    library = Archive(archive, "second.a", target)
    program = link([read_elf(first, "first.o", target)], target, options, [library], report)
    load_program(program)
    if image:
        images_of(program, target, image)
    return write_elf(program, target)


def attempt(seed):
    """Whether the inputs were accepted."""
    rng = random.Random(seed)
    target, first, *archives = rng.choice(samples())
    inputs, order = [first, rng.choice(archives)], "big" if target.big_endian else "little"
    script = Script()
    if rng.random() < 0.2:
        read_definition("alias = other + 4", script)
    options = LinkOptions(
        collects_garbage=rng.random() < 0.5,
        script=script,
        section_starts=((".data", 0x300000),) * (rng.random() < 0.2),
    )
    image = Image(rng.choice(list(WRITERS)), rng.choice([None, 16, 32]))
    try:
        if rng.random() < 0.05:
            executable = damaged(linked(target, *inputs, options), rng, order)
            load_program(read_elf(executable, "a.out", target))
            images_of(read_elf(executable, "a.out", target), target, image)
        elif rng.random() < 0.4:
            read_script(damaged_script(rng), script, [str(SCRIPTS)])
            inputs[0] = damaged(inputs[0], rng, order) if rng.random() < 0.3 else inputs[0]
            linked(target, *inputs, options, image)
        else:
            which = rng.randrange(2)
            inputs[which] = damaged(inputs[which], rng, order)
            linked(target, *inputs, options)
    except InputError as error:
        assert str(error)
        return False
    return True


def fuzz(seconds, seed=0, least=0):
    """The counts of the inputs and of those that were accepted, and the faults."""
    deadline, count, accepted, faults = time.process_time() + seconds, 0, 0, []
    while count < least or time.process_time() < deadline:
        faulthandler.dump_traceback_later(LONGEST_SECONDS * 60, exit=True, file=sys.__stderr__)
        started = time.process_time()
        try:
            accepted += attempt(seed + count)
            assert not seconds or time.process_time() - started < LONGEST_SECONDS, "too slow"
        except KeyboardInterrupt:
            break
        except Exception as fault:
            faults.append(f"seed {seed + count}: {fault!r}")
        count += 1
    faulthandler.cancel_dump_traceback_later()
    return count, accepted, faults


if __name__ == "__main__":
    samples()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    count, accepted, faults = fuzz(float(sys.argv[1]), *map(int, sys.argv[2:]))
    summary = f"{count} inputs, {accepted} accepted, {len(faults)} faults"
    print(*faults, f"{summary} in {time.process_time():.0f} CPU seconds", sep="\n")
    sys.exit(bool(faults))
