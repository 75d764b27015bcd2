"""The sections that say what `explain` and `check` say: instructions, registers and findings."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from targetsmith.support.errors import EXCERPT_WIDTH, Note, Place
from targetsmith.target.model import NONE, Instruction, Register
from targetsmith.target.target import Target
from targetsmith.workbench.check import Verdict
from targetsmith.workbench.explain.conventions import abi_topic
from targetsmith.workbench.explain.instructions import if_readable, instruction_topic
from targetsmith.workbench.explain.notation import register_name, syntax_of
from targetsmith.workbench.explain.registers import class_topic, register_topic, roles_of
from targetsmith.workbench.explain.topics import Diagram, Listing, Table, counted, where
from targetsmith.workbench.findings import Finding
from targetsmith.workbench.opcode_space import has_opcode
from targetsmith.workbench.operations import KINDS, Operation
from targetsmith.workbench.report.markup import card, code, folded, parts, strip, table, tag


def anchor_of(instruction: Instruction) -> str:
    return f"instruction-{instruction.number}"


def instruction_section(target: Target) -> list[Element]:
    instructions = sorted(target.instructions, key=lambda each: not has_opcode(each))
    longest = max([i.width for i in instructions if has_opcode(i)], default=1)
    choices = [
        tag("label", tag("input", type="checkbox", id=name), f" {text} ({count})")
        for name, text, count in (
            ("pseudos", "pseudo instructions", sum([not has_opcode(i) for i in instructions])),
            ("absent", "not in this variant", sum([bool(i.unavailable) for i in instructions])),
        )
        if count
    ]
    hint = "Search, or decode a word such as 0x1234"
    search = tag("input", type="search", id="search", placeholder=hint, aria_label="Search")
    return [
        tag("div.toolbar", search, *choices, tag("span.muted", id="shown", role="status")),
        tag("div.card.list", *[_entry(target, each, longest) for each in instructions]),
    ]


def _entry(target: Target, instruction: Instruction, longest: int) -> Element:
    topic = instruction_topic(target, instruction)
    is_real = has_opcode(instruction)
    bits = [strip(part, longest) for part in topic.parts if isinstance(part, Diagram) and is_real]
    does = [
        line.strip() for part in topic.parts if isinstance(part, Listing) for line in part.lines
    ]
    aliases = [p.rows for p in topic.parts if isinstance(p, Table) and p.title == "Aliases"]
    mnemonic, _, operands = (syntax_of(target, instruction) or topic.name).partition(" ")
    meaning = instruction.unavailable or "; ".join(does).replace(":;", ":")
    words = [topic.name, mnemonic, operands, meaning, *[r[0] for rows in aliases for r in rows]]
    summary = tag(
        "summary",
        tag("code.syntax", tag("b", mnemonic), " ", operands),
        bits[0] if bits else tag("span.muted", topic.kind),
        tag("code.meaning", meaning),
    )
    entry = tag(
        "details.entry" + ".pseudos" * (not is_real) + ".absent" * bool(instruction.unavailable),
        summary,
        tag("div.body", tag("h3", topic.name), *parts(topic.parts)),
        id=anchor_of(instruction),
        data_words=" ".join(words).lower(),
    )
    if is_real:
        encoding = instruction.width, instruction.fixed_mask, instruction.fixed_bits
        entry.set("data-encoding", " ".join(map(hex, encoding)))
    return entry


def register_section(target: Target) -> list[Element]:
    """Registers are grouped by their largest class. Those that no instruction takes are folded."""
    taken = {o.register_class for i in target.instructions if not i.unavailable for o in i.operands}
    groups: dict[int, list[Register]] = {}
    for register in sorted(target.registers, key=lambda each: each.encoding):
        classes = [each for each in target.classes if register.number in each.members]
        largest = max(classes, key=lambda each: len(each.members), default=None)
        groups.setdefault(NONE if largest is None else largest.number, []).append(register)
    used = {member for number in taken - {NONE} for member in target.classes[number].members}
    elements = []
    for number, members in groups.items():
        name = "In no class" if number == NONE else target.classes[number].name
        is_used = number == NONE or any(each.number in used for each in members)
        title = tag("h3", name, " ", tag("small", counted(len(members), "register")))
        tiles = tag("div.registers", *[_tile(target, each) for each in members])
        elements.append((not is_used, folded(title, tiles, is_open=is_used)))
    cards = tag("div.columns", *[card(class_topic(target, each)) for each in target.classes])
    return [
        *[element for _, element in sorted(elements, key=lambda pair: pair[0])],
        folded(tag("h3", "Classes ", tag("small", str(len(target.classes)))), cards),
    ]


def _tile(target: Target, register: Register) -> Element:
    roles = if_readable(lambda: roles_of(target, register)) or ["unknown"]
    name = register_name(target, register.number)
    return tag(
        f"div.register.{roles[-1]}",
        tag("b", name),
        tag("small", f" {register.name}") if register.name.lower() != name.lower() else None,
        tag("span", ", ".join(roles[:-1] or roles)),
        title=str(register_topic(target, register)),
    )


def convention_section(target: Target) -> list[Element]:
    return if_readable(lambda: [card(abi_topic(target))])


def operation_section(operations: Sequence[Operation]) -> list[Element]:
    """A row of chips for each operation, with one for each of its types and conditions."""
    if not operations:
        return []
    families: dict[str, list[Element]] = {}
    for name, kind, cycles, helpers, _ in operations:
        family, _, rest = name.partition(".")
        cost = tag("b", f" {cycles}") if cycles is not None and not helpers else None
        title = " ".join([f"{name}: {kind}", *helpers])
        families.setdefault(family, []).append(tag(f"span.chip.{kind}", rest, cost, title=title))
    counts = Counter([each.kind for each in operations])
    legend = [tag(f"span.chip.{kind}", f"{counts[kind]} {kind}") for kind in KINDS if counts[kind]]
    rows = [(tag("code", name), tag("div.chips", *chips)) for name, chips in families.items()]
    note = tag("span.muted", " A number is the estimate in cycles.")
    return [folded(tag("span", *legend, note), table((), rows))]


def finding_section(verdict: Verdict) -> list[Element]:
    elements = [_finding(each, each.severity) for each in verdict.findings]
    elements = elements or [tag("div.card.finding.clean", "The checks find no mistake.")]
    elements += [_finding(each, "waived") for each in verdict.waived]
    return elements + [tag("p.muted", f"Not checked: {text}.") for text in verdict.omitted]


def _finding(finding: Finding, severity: str) -> Element:
    return tag(
        f"div.card.finding.{severity}",
        tag("p", tag("b", f"{severity}: "), finding.message, " ", tag("span.chip", finding.rule)),
        _excerpt(finding.place),
        *[element for note in finding.notes for element in _note(note)],
    )


def _note(note: Note) -> list[Element]:
    return [tag("p.muted", note.message), *([_excerpt(note.place)] if note.place else [])]


def _excerpt(place: Place) -> Element:
    return code([f"{where(place)}  {place.excerpt.strip()[:EXCERPT_WIDTH]}"])
