"""HTML as a tree of elements. A string is always text, so no description can add markup."""

from collections.abc import Iterable, Sequence
from typing import Final
from xml.etree.ElementTree import Element

from targetsmith.workbench.explain.topics import Diagram, Listing, Part, Topic

Child = Element | str | None
COLOURS: Final = 6
"""As many as the style sheet has."""
STRIP_LETTERS: Final = 66


def tag(selector: str, *children: Child, **attributes: str) -> Element:
    """`selector` is a tag's name and then its classes, as in `div.card.wide`."""
    name, *classes = selector.split(".")
    element = Element(name, {key.replace("_", "-"): value for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def table(heading: Sequence[str], rows: Iterable[Sequence[Child]], figures: int = 0) -> Element:
    """The last so many columns hold figures."""

    def row(kind: str, cells: Sequence[Child]) -> Element:
        first = len(cells) - figures
        return tag("tr", *[tag(kind + ".figure" * (i >= first), c) for i, c in enumerate(cells)])

    head = tag("thead", row("th", heading)) if heading else None
    body = tag("tbody", *[row("td", cells) for cells in rows])
    return tag("div.scroll", tag("table" if heading else "table.facts", head, body))


def code(lines: Sequence[str]) -> Element:
    return tag("pre", "\n".join(lines))


def bar(share: float, colour: int = 0) -> Element:
    return tag("span.track", tag(f"span.bar.c{colour % COLOURS}", style=f"width:{share:.2%}"))


def folded(title: Child, *content: Child, is_open: bool = False, **attributes: str) -> Element:
    attributes.update({"open": ""} if is_open else {})
    return tag("details.card", tag("summary", title), *content, **attributes)


def card(topic: Topic) -> Element:
    title = tag("h3", topic.name, " ", tag("small", topic.summary))
    return tag("div.card", title, *parts(topic.parts))


def parts(content: Iterable[Part]) -> list[Element]:
    elements: list[Element] = []
    for part in content:
        elements += [tag("h4", part.title)] if part.title else []
        if isinstance(part, Diagram):
            elements.append(tag("div.scroll", diagram(part)))
        elif isinstance(part, Listing):
            elements.append(code(part.lines))
        else:
            elements.append(table(part.heading, part.rows))
    return elements


def diagram(content: Diagram) -> Element:
    """Fields are as wide as their bits, or as their labels need."""
    fields = []
    for high, low, label, role in content.runs:
        ends = tag("span.ends", *[tag("span", str(bit)) for bit in dict.fromkeys((high, low))])
        box = tag(f"span.box.{role}", label)
        fields.append(tag("span.field", ends, box, style=f"flex:{high - low + 1}"))
    return tag("span.bits.large", *fields)


def strip(content: Diagram, longest: int) -> Element:
    """A small diagram, to the scale of the longest. A long label is cut to its bits."""
    boxes = []
    for high, low, label, role in content.runs:
        share = (high - low + 1) / longest
        short = label.rpartition("[")[2].removesuffix("]")
        text = label if len(label) <= share * STRIP_LETTERS else short
        boxes.append(tag(f"span.box.{role}", text, title=label, style=f"width:{share:.3%}"))
    return tag("span.bits", *boxes)
