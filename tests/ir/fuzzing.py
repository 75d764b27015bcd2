"""Damage good modules, and see that nothing comes of it but code or a clear error.

For a long run: IR_FUZZ_SECONDS=600 pytest tests/ir/test_fuzzing.py -s
IR_FUZZ_SEED gives the first seed.
"""

import random
import re
from functools import cache
from pathlib import Path

from oracles import ZIG, call

from targetsmith import InputError, Settings, compile_ir, load_target
from targetsmith.ir.printer import print_module
from targetsmith.ir.reader import read_module
from targetsmith.support.source import Source

DATA = Path(__file__).parent / "data"
TOKEN = re.compile(r'[!c]?"[^"\n]*"|[\w.%@#!$-]+|\s+|.')
STRAYS = [
    *"0 1 -1 64 65536 4294967296 i1 i7 i128 ptr void label metadata token half fp128".split(),
    *'undef poison null zeroinitializer % @ ! !0 !{} " "" ( ) , é ² \0'.split(),
    *["", "9" * 30, "<2 x i8>", "{}", "[0 x i8]", "ptr addrspace(1)"],
]


@cache
def originals():
    """The one that holds everything is also cut up, as some of its functions are refused."""
    texts = [path.read_text() for path in sorted(DATA.glob("*.ll"))]
    compilable = re.sub(r"(?m)^(module asm|@chosen|@floats|@far|@distance).*", "", texts[1])
    bodies = re.findall(r"(?ms)^define .*?^}", compilable)
    for kept in bodies:
        texts.append(compilable)
        for body in set(bodies) - {kept}:
            declaration = re.sub(r"( personality.*)? \{$", "", body.split("\n")[0])
            texts[-1] = texts[-1].replace(body, "declare" + declaration.removeprefix("define"))
        texts[-1] = re.sub(r"(?m)^@other.*", "", texts[-1])
    for flags in ("--target=riscv32 -O0", "--target=riscv64 -O2 -g -fPIC -fexceptions"):
        text = call(
            ZIG, "clang", *flags.split(), "-w", "-S", "-emit-llvm", "-o-", DATA / "program.c"
        )
        texts.append(re.sub(r' "target-features"="[^"]*"|/[^"\n]*/data', "", text))
    return [*texts, texts[0], texts[0]]


@cache
def _kind(token):
    return "i" if re.fullmatch(r"i\d+|ptr|float|double", token) else re.sub(r"\d", "0", token[0])


def damaged(seed):
    """Most changes put a token of the same kind in place, to get past the grammar."""
    rng = random.Random(seed)
    text = rng.choice(originals())
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        text = rng.choice([_token, _token, _token, _everywhere, _line])(text, rng)
    return text if rng.random() < 0.97 else text[: rng.randrange(len(text))]


def _replacement(tokens, rng):
    solid = [at for at, token in enumerate(tokens) if not token.isspace()]
    words = [at for at in solid if len(tokens[at]) > 1 or tokens[at].isdigit()]
    at = rng.choice(words if rng.random() < 0.9 else solid)
    alike = [tokens[each] for each in words if _kind(tokens[each]) == _kind(tokens[at])]
    others = [tokens[rng.choice(solid)], rng.choice(STRAYS), rng.choice(STRAYS)]
    return at, rng.choice([*rng.choices(alike or STRAYS, k=4), *others])


def _token(text, rng):
    tokens = TOKEN.findall(text)
    at, tokens[at] = _replacement(tokens, rng)
    return "".join(tokens)


def _everywhere(text, rng):
    """A type that changes throughout leaves a module that is still valid."""
    tokens = TOKEN.findall(text)
    at, new = _replacement(tokens, rng)
    return "".join([new if token == tokens[at] else token for token in tokens])


def _line(text, rng):
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    line = lines.pop(at) if rng.random() < 0.7 else lines[at]
    if rng.random() < 0.6:
        lines.insert(max(0, at + rng.randint(-4, 4)), line)
    return "\n".join(lines)


def attempt(text):
    """How far it got: "refused", "read" or "compiled"."""
    source = Source("fuzz.ll", text)
    try:
        module = read_module(source)
    except InputError as error:
        assert error.place.line > 0 and str(error)
        return "refused"
    read_module(Source("printed.ll", print_module(module)))
    choices = random.Random(text)
    bits = 64 if module.layout.pointer_bits() == 64 else 32
    target = load_target(f"riscv{bits}", march=f"rv{bits}{choices.choice(['im', 'gc'])}")
    settings = Settings(level=choices.choice("02"), verify=True)
    try:
        compile_ir(source, target, settings, output=choices.choice(["assembly", "object"]))
    except InputError as error:
        assert str(error)
        return "read"
    return "compiled"
