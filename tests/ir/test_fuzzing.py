"""A seeded sample of damaged modules. fuzzing.py says how to ask for more."""

import faulthandler
import os
import time
import traceback
from collections import Counter

from ir.fuzzing import attempt, damaged

SAMPLE = 250
HANG_SECONDS = 60


def test_damaged_modules_give_code_or_a_located_error():
    seed = int(os.environ.get("IR_FUZZ_SEED", "0"))
    deadline = time.monotonic() + float(os.environ.get("IR_FUZZ_SECONDS", "0"))
    outcomes, faults = Counter(), {}
    try:
        while outcomes.total() < SAMPLE or time.monotonic() < deadline:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            try:
                outcomes[attempt(damaged(seed))] += 1
            except Exception as fault:
                outcomes["fault"] += 1
                where = traceback.extract_tb(fault.__traceback__)[-1]
                faults.setdefault(f"{where.filename}:{where.lineno}", f"seed {seed}: {fault!r}")
            seed += 1
    finally:
        faulthandler.cancel_dump_traceback_later()
    print(dict(outcomes), *faults.items(), sep="\n")
    assert not faults
    assert min(outcomes[stage] for stage in ("refused", "read", "compiled")) > 0
