"""Regular expressions must work on every Python that we support.

Before 3.11.5, a possessive repeat of a group keeps what its last, failed round consumed. An atomic
group does not, and is otherwise the same: so write `(?>a|bc)*+`, and never `(?:a|bc)*+`.
"""

import re

from oracles import ROOT

INERT = re.compile(r"\\.|\[\^?(?:\\.|[^]\\])+\]")


def unsafe_repeats(line):
    """The columns of the groups that are repeated possessively without being atomic."""
    text, starts, found = INERT.sub(lambda match: "x" * len(match[0]), line), [], []
    for match in re.finditer(r"\(|\)([*+?]\+)?", text):
        if match[0] == "(":
            starts.append(match.start())
            continue
        start = starts.pop() if starts else match.start()
        if match[1] and not text.startswith("(?>", start):
            found.append(start)
    return found


def test_the_rule_tells_the_two_forms_apart():
    assert unsafe_repeats(r"(?>[()]|\((?:a|b)++)*+(?:c)*") == [10]


def test_groups_that_repeat_possessively_are_atomic():
    found = [
        f"{path.relative_to(ROOT)}:{number}"
        for path in sorted((ROOT / "src").rglob("*.py"))
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if "+" in line and unsafe_repeats(line)
    ]
    assert found == []
