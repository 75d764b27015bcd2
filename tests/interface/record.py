"""The record of the interface, and what counts as breaking it.

`make record` adds what is new to the record. It refuses a change that breaks users, unless
`ARGS=--break` says that it is meant. At a release, `ARGS=--examples` also keeps the descriptions
that users start from, in `releases/VERSION`.
"""

import json
import shutil
import sys
from argparse import ArgumentParser
from itertools import takewhile
from pathlib import Path

from interface import surface
from oracles import ROOT

import targetsmith

RECORD = Path(__file__).with_name("record.json")
RELEASES = Path(__file__).with_name("releases")


def breaks(old, new):
    """What worked with the old interface, and does not with the new."""
    found = []
    for title, entry in old.items():
        if title not in new:
            found.append(f"{title} is gone")
        else:
            compare = _lost_names if isinstance(entry, dict) else _lost_calls
            found += [f"{title}: {problem}" for problem in compare(entry, new[title])]
    return found


def _lost_names(old, new):
    for name, fact in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif new[name] != fact:
            yield f"{name} was '{fact}', and is '{new[name]}'"


def _lost_calls(old, new):
    before, after = _defaults(old), _defaults(new)
    for name, default in before.items():
        if name not in after:
            yield f"{name} is gone"
        elif default and after[name] != default:
            yield f"the default of {name} is no longer {default}"
    for name, default in after.items():
        if name not in before and not default and not name.startswith("*"):
            yield f"{name} is new, and has no default"
    if _positional(new)[: len(_positional(old))] != _positional(old):
        yield f"it no longer starts with {', '.join(_positional(old))}"


def _defaults(signature):
    return {each.partition("=")[0]: each.partition("=")[2] for each in signature if each != "*"}


def _positional(signature):
    return list(_defaults(takewhile(lambda each: each != "*", signature)))


def keep_examples(folder):
    shutil.rmtree(folder, ignore_errors=True)
    for path in (ROOT / "examples").rglob("*.td"):
        copy = folder / path.relative_to(ROOT / "examples")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    _, program = targetsmith.new_description(folder / "new" / "spark")
    Path(program).unlink()


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--break", dest="may_break", action="store_true")
    parser.add_argument("--examples", action="store_true")
    options = parser.parse_args()
    new = surface.everything()
    if not options.may_break and (found := breaks(json.loads(RECORD.read_text()), new)):
        sys.exit("\n".join([*found, "Nothing was recorded. Use --break if this is meant."]))
    rows = [f"{json.dumps(title)}: {json.dumps(entry)}" for title, entry in sorted(new.items())]
    RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    if options.examples:
        keep_examples(RELEASES / targetsmith.__version__)


if __name__ == "__main__":
    main()
