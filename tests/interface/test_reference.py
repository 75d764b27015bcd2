"""The reference describes the whole interface, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from interface import manual, surface
from oracles import ROOT

PAGES = [ROOT / "README.md", *manual.DOCS.glob("*.md"), *(ROOT / "examples").rglob("*.md")]
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")


@pytest.mark.parametrize("command", surface.commands())
def test_every_command_has_a_row_which_leads_to_its_flags(command):
    table = manual.prose(manual.DOCS / "commands.md").split("\n## ")[0]
    row = re.search(rf"(?m)^\| [^|]*`{command}[` ].*", table)
    assert row
    pages = ["commands.md", *(page for page, _ in LINK.findall(row[0]) if page)]
    text = " ".join(manual.code(manual.prose(manual.DOCS / page)) for page in pages)
    words = {word.lstrip("-") for word in re.findall(r"(?<![\w-])-[\w+-]+", text)}
    words |= {"h", "help", *re.findall(rf"`{command} (\w+)`", row[0])}
    flags = surface.commands()[command]
    missing = [flag for flag in flags if flag.lstrip("-") not in words]
    assert not missing, ", ".join(missing)


def test_every_class_of_the_prelude_is_described():
    missing = [name for name in surface.prelude().classes if not manual.pages_with(name)]
    assert not missing, ", ".join(missing)


def test_every_field_of_our_own_classes_is_described():
    """One that takes a template argument is described with its class."""
    missing = [
        f"{name}.{field}"
        for name, described in surface.prelude().classes.items()
        if Path(described.place.path).parent.name == "targetsmith"
        for field in surface.own_fields(described)
        if f"{name}:" not in str(described.value(field))
        and field not in manual.names(manual.pages_with(name))
    ]
    assert not missing, ", ".join(missing)


@pytest.mark.parametrize("package", surface.packages())
def test_every_public_name_is_listed_under_its_package(package):
    text = manual.prose(manual.DOCS / "python.md")
    section = re.search(rf"(?ms)^(## |\| )`{package}`(.*?)(?=^\1|\Z)", text)
    assert section
    missing = sorted(set(surface.packages()[package]) - manual.names(section[2]))
    assert not missing, ", ".join(missing)


def test_every_parameter_and_field_is_described():
    missing = [
        f"{title}: {parameter}"
        for title, entry in surface.python().items()
        if isinstance(entry, list)
        for described in [manual.names(manual.pages_with(re.findall(r"\w+", title)[-1]))]
        for parameter in re.findall(r"(?m)^\w+(?==)", "\n".join(entry))
        if parameter not in described
    ]
    assert not missing, ", ".join(missing)


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", manual.prose(path))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in LINK.findall(re.sub(r"`[^`]+`", "code", manual.prose(page))):
            path = page.parent / name if name else page
            if not path.exists() or (anchor and anchor not in anchors(path)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken, ", ".join(broken)
