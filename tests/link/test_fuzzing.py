"""A sample of fuzzing.py. LINKER_FUZZ_SECONDS in the environment asks for more."""

import os

from link.fuzzing import fuzz, linked, samples

from targetsmith.mc.link.options import LinkOptions


def test_damaged_inputs_give_errors_and_nothing_worse():
    for target, first, *archives in samples():
        assert len({linked(target, first, archive, LinkOptions()) for archive in archives}) == 1
    count, accepted, faults = fuzz(float(os.environ.get("LINKER_FUZZ_SECONDS", "0")), least=300)
    assert faults == [] and 0.1 < accepted / count < 0.9
