"""Link our RISC-V objects with those of other compilers, and run them under QEMU."""

import subprocess
from pathlib import Path

from oracles import call, missing, tool

from targetsmith import Settings, compile_file, load_target

PICOLIBC = Path("/usr/lib/picolibc/riscv64-unknown-elf")
LIBRARIES = {
    "ilp32": "rv32im", "ilp32e": "rv32em", "ilp32f": "rv32imf", "ilp32d": "rv32imfd",
    "lp64": "rv64im", "lp64f": "rv64imf", "lp64d": "rv64imfd",
}  # fmt: skip
"""For each ABI, an architecture that GCC has libraries for."""

START = r"""
void run(void);

static void host(long number, long a, long b, long c) {
  register long a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c;
  register long t0 __asm__("t0") = number;
#ifdef __riscv_32e
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(t0) : "memory");
#else
  __asm__ volatile("mv a7, t0; ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(t0) : "a7", "memory");
#endif
}
void fail(const char *what) {
  static const char *last;
  if (what != last) host(64, 1, (long)what, __builtin_strlen(what)), host(64, 1, (long)"\n", 1);
  last = what;
}
void same(const char *found, const char *wanted, unsigned size, const char *what) {
  if (__builtin_memcmp(found, wanted, size)) fail(what);
}
void _start(void) {
  static long long thread[8];
  __asm__ volatile("mv tp, %0" : : "r"(thread));
  run();
  host(93, 0, 0, 0);
}
"""
PRELUDE = """
void fail(const char *what);
void same(const void *found, const void *wanted, unsigned size, const char *what);
"""


class Machine:
    """An architecture and an ABI, with a folder to work in. The program's entry is `run`."""

    def __init__(self, folder, march, abi):
        self.folder, self.march, self.abi = folder, march, abi
        self.name = f"riscv{march[2:4]}"
        self.flags = [f"-march={march}", f"-mabi={abi}", "-w", "-mno-relax"]

    def _source(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def by_gcc(self, name, text):
        output = self.folder / f"{name}.gcc.o"
        gcc = tool("riscv64-unknown-elf-gcc")
        call(gcc, *self.flags, "-O1", "-c", self._source(name, text), "-o", output)
        return output

    def by_clang(self, name, text, *flags):
        """C or IR."""
        output = self.folder / f"{name}.clang.o"
        flags = [f"--target={self.name}-unknown-elf", *self.flags, *flags, "-O1"]
        flags += ["-Xclang", "-disable-llvm-passes"] * name.endswith(".ll")
        call(tool("clang-22"), *flags, "-c", self._source(name, text), "-o", output)
        return output

    def by_us(self, name, text, level="2", *flags):
        output = self.folder / f"{name}.ours.o"
        target = load_target(self.name, march=self.march, abi=self.abi)
        settings = Settings(level, flags=("-w", *flags), verify=True)
        output.write_bytes(compile_file(self._source(name, text), target, settings))
        return output

    def failures(self, *objects):
        """What the program passes to `fail`."""
        folder = Path(LIBRARIES[self.abi], self.abi)
        libc = PICOLIBC / "lib" / ("." if self.abi == "lp64d" else folder) / "libc.a"
        if not libc.exists():
            missing("picolibc")
        flags = [f"-march={'rv64gc' if self.abi == 'lp64d' else folder.parent}", self.flags[1]]
        libgcc = call(tool("riscv64-unknown-elf-gcc"), *flags, "-print-libgcc-file-name").strip()
        program, start = self.folder / "program", self.by_gcc("start.c", START)
        call(tool("ld.lld-22"), start, *objects, libc, libgcc, "-o", program)
        qemu = [tool(f"qemu-{self.name}"), "-cpu", f"{self.march[:4]},Zfh=true", program]
        done = subprocess.run(qemu, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return list(dict.fromkeys(done.stdout.splitlines()))
