"""What a whole process costs.

A child's peak memory starts at its parent's, so this file, run as a small process, is the parent.
"""

import os
import sys
import time
from collections import namedtuple

TARGETSMITH = os.path.join(os.path.dirname(sys.executable), "targetsmith")

Cost = namedtuple("Cost", "wall cpu memory")
"""Seconds, and the peak of its largest process in KiB."""


def cost_of(*command, runs=5):
    """The least of a few runs."""
    import subprocess

    words, samples = [str(word) for word in command], []
    for _ in range(runs):
        done = subprocess.run([sys.executable, "-S", __file__, *words], stdout=subprocess.PIPE)
        if done.returncode:
            sys.exit(f"failed: {' '.join(words)}")
        samples.append(map(float, done.stdout.split()))
    return Cost(*[min(column) for column in zip(*samples, strict=True)])


if __name__ == "__main__":
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
    sys.exit(status != 0)
