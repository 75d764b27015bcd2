"""Damage good assembly, and see that nothing comes of it but an object or a clear error.

For a long run: MC_FUZZ_SECONDS=600 pytest tests/mc/test_fuzzing.py -s
The seconds are those of the processor, and MC_FUZZ_SEED gives the first seed.
"""

import random
import re
from functools import cache

from mc.harness import cpu
from mc.test_assembler import EVERYTHING
from mc.test_dwarf import FRAMES, LINES, UNUSUAL_FRAMES
from mc.test_language import LANGUAGE, OPTIONS

from targetsmith import InputError, load_target
from targetsmith.mc import assemble_to_object, assemble_to_text
from targetsmith.mc.assembler.driver import Assembler
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.source import Source

TOKEN = re.compile(r'"[^"\n]*"|[\w.$]+|\s+|.')
STRAYS = [
    *"\"'\\()[]<>,:;=-+*/%@#$&!.\0\n\r\f\xe9\xb2\u0130\udc80",
    *r"0 1 -1 2 255 4096 65536 1<<31 1<<32 1<<63 -1<<63 1b 1f 0b 0x 1e999".split(),
    *r'"" \@ \+ /* (.-.)'.split(),
    *["", "9" * 30, "9" * 5000, '"\\0"', ".text", "a-b", ". + 2", "%hi(.)"],
]
SAMPLES = {
    "words": "a: mov r1, #a + 2\nld r1, [r2+b]\nbne a\nb: double r3\n.2byte a, b - a\n",
    "triple": "a1: pair a1\nld a, <x\nld a, x@h\nld b, (a1)\nc = -d\n.word a1\n",
    "slots": ".set push\nf: lui $2, %hi(x)\nlw $2, %lo(x+8)($2)\njal g+4\nbne $2, $3, h\n.set pop",
    "mips": ".set noreorder\nf: li $2, 70000\nla $3, f\nb 1f\nj f\n1: jr $ra\n.set reorder\nb f",
    "tiny16": "f: nop\n.word f, g - f\ng: .byte 1\n" + LINES.replace("CALL", "").replace("SUM", ""),
}


@cache
def originals():
    debug = [FRAMES + UNUSUAL_FRAMES, LINES.replace("SUM", "md5 0x1234")]
    texts = [EVERYTHING, LANGUAGE, LANGUAGE, *[text.replace("CALL", "call f") for text in debug]]
    targets = [cpu("riscv32"), load_target("riscv64", features=["+c,+relax"])]
    pairs = [(target, text.replace("20000", "100")) for target in targets for text in texts]
    return pairs + [(cpu(name), text) for name, text in SAMPLES.items()]


@cache
def _directives(target):
    return sorted(Assembler(ObjectStreamer(target)).handlers)


def damaged(seed):
    """A short stretch of a file often gets further than the whole."""
    rng = random.Random(seed)
    target, text = rng.choice(originals())
    lines = text.split("\n")
    if rng.random() < 0.6:
        start = rng.randrange(len(lines))
        text = "\n".join(lines[start : start + rng.choice([2, 5, 20])])
    for _ in range(rng.choice([1, 1, 2, 4])):
        text = rng.choice([_token, _token, _line, _directive])(text, target, rng)
    return target, text


def _token(text, target, rng):
    tokens = TOKEN.findall(text) or [""]
    at = rng.choice([at for at, token in enumerate(tokens) if not token.isspace()] or [0])
    alike = [each for each in tokens if each[:1].isdigit() == tokens[at][:1].isdigit()]
    new = rng.choice([rng.choice(alike), rng.choice(STRAYS)])
    tokens[at] = rng.choice([new, new, tokens[at] + new, f"{tokens[at]} - {new}"])
    return "".join(tokens)


def _line(text, target, rng):
    lines = text.split("\n")
    line = lines.pop(rng.randrange(len(lines)))
    if rng.random() < 0.3:
        line += "\n" + rng.choice(rng.choice(originals())[1].split("\n"))
    for _ in range(rng.choice([0, 1, 1, 2])):
        lines.insert(rng.randint(0, len(lines)), line)
    return "\n".join(lines)


def _directive(text, target, rng):
    words = [*re.findall(r"[\w.$]+", text), "."]
    operands = [rng.choice(rng.choice([words, words, STRAYS])) for _ in range(rng.randrange(4))]
    lines = text.split("\n")
    line = f"{rng.choice(_directives(target))} {rng.choice([', ', ', ', ' - ']).join(operands)}"
    lines.insert(rng.randint(0, len(lines)), line)
    return "\n".join(lines)


def attempt(target, text):
    """How it ended: "refused" or "assembled"."""
    source, choices = Source("fuzz.s", text), random.Random(len(text))
    options = OPTIONS._replace(debug_info=choices.random() < 0.2, warnings="hide")
    try:
        if choices.random() < 0.3:
            assemble_to_text(source, target, show_encoding=True, options=options)
        assemble_to_object(source, target, options)
    except InputError as error:
        assert error.place is not None and str(error)
        return "refused"
    return "assembled"
