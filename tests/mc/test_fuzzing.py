"""A seeded sample of damaged assembly. fuzzing.py says how to ask for more."""

import faulthandler
import os
import time
import traceback
from collections import Counter

from mc.fuzzing import attempt, damaged

SAMPLE = 600
HANG_SECONDS = 300


def test_damaged_assembly_gives_an_object_or_a_located_error():
    seed = int(os.environ.get("MC_FUZZ_SEED", "0"))
    deadline = time.process_time() + float(os.environ.get("MC_FUZZ_SECONDS", "0"))
    outcomes, faults, slowest = Counter(), {}, (0.0, seed)
    try:
        while outcomes.total() < SAMPLE or time.process_time() < deadline:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            case, start = damaged(seed), time.process_time()
            try:
                outcomes[attempt(*case)] += 1
            except Exception as fault:
                outcomes["fault"] += 1
                where = traceback.extract_tb(fault.__traceback__)[-1]
                faults.setdefault(f"{where.filename}:{where.lineno}", f"seed {seed}: {fault!r}")
            slowest = max(slowest, (time.process_time() - start, seed))
            seed += 1
    finally:
        faulthandler.cancel_dump_traceback_later()
    print(dict(outcomes), "slowest: {:.1f} s, seed {}".format(*slowest), *faults.items(), sep="\n")
    assert not faults
    assert min(outcomes["refused"], outcomes["assembled"]) > SAMPLE // 10
