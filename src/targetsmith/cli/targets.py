"""`targetsmith targets`: list the registered targets."""

import sys
from argparse import ArgumentParser

from targetsmith.support.errors import diagnostic
from targetsmith.target.plugins import registered_targets


def main(arguments: list[str]) -> int:
    ArgumentParser(
        prog="targetsmith targets",
        description="List the targets that --target takes by name, bundled or from plug-ins.",
    ).parse_args(arguments)
    entries, problems = registered_targets()
    width = max((len(entry.name) for entry in entries), default=0)
    print("Registered targets:")
    for entry in entries:
        print(f"  {entry.name:{width}} - {entry.description}")
    for problem in problems:
        print(diagnostic("warning", problem.message, problem.place), file=sys.stderr)
    return 0
