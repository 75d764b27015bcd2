"""Damage good descriptions, and see that nothing but a located error comes of it.

For a long run: PYTHONPATH=tests python tests/tablegen/fuzzing.py SECONDS
"""

import faulthandler
import random
import re
import sys
import time
from pathlib import Path

from export.random_targets import target
from tablegen.random_programs import program

from targetsmith.export.llvm import REGISTER_INFO_CLASSES, register_info
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source
from targetsmith.tablegen import dumps, load

LANGUAGE = Path(__file__).with_name("language.td").read_text()
TOKEN = re.compile(r'"[^"\n]*"|[!$#]?\w+|\s+|.')
STRAYS = '? -1 0 64 0b1 0x ... # { } [ ] < > ( ) , ; : . $ ! " [{ /* */ \\ é \0 NAME field include'


def _kind(token):
    return re.sub(r"[A-Z]", "A", re.sub(r"[a-z]", "a", re.sub(r"\d", "0", token[0])))


def damaged(seed):
    """Half of the changes put a token of the same kind in place, to get past the grammar."""
    rng = random.Random(seed)
    text = rng.choice([program, program, target, lambda _: LANGUAGE])(seed)
    tokens = TOKEN.findall(text)
    solid = [at for at, token in enumerate(tokens) if not token.isspace()]
    for at in rng.sample(solid, rng.choice([1, 1, 2, 4])):
        others = [tokens[each] for each in solid if tokens[each]]
        alike = [other for other in others if _kind(other) == _kind(tokens[at])]
        stray = rng.choice(STRAYS.split())
        tokens[at] = rng.choice(
            [*rng.choices(alike, k=4), "", rng.choice(others), stray, f"{tokens[at]} {stray}"]
        )
    return "".join(tokens[: len(tokens) if rng.random() < 0.95 else rng.choice(solid)])


def attempt(text):
    """Whether the text was accepted."""
    source = Source("fuzz.td", text)
    try:
        if "Toy" in text:
            register_info(load(source, only=REGISTER_INFO_CLASSES))
        else:
            records = load(source, only=["Set"] if len(text) % 4 == 0 else None)
            for printer in (dumps.print_detailed_records, dumps.dump_json, dumps.print_sets):
                if printer is not dumps.print_sets or "Set" in records.classes:
                    "".join(printer(records))
    except InputError as error:
        assert error.place is not None and str(error)
        return False
    return True


if __name__ == "__main__":
    deadline = time.monotonic() + float(sys.argv[1])
    seed = first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    accepted = faults = 0
    while time.monotonic() < deadline:
        faulthandler.dump_traceback_later(30, exit=True)
        try:
            accepted += attempt(damaged(seed))
        except Exception as fault:
            faults += 1
            print(f"seed {seed}: {fault!r}", flush=True)
        seed += 1
    print(f"{seed - first} inputs, {accepted} accepted, {faults} faults")
    sys.exit(faults != 0)
