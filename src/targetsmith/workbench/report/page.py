"""Put the sections together. The page loads nothing, and only its own script may run in it."""

import os
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from targetsmith.target.target import Target
from targetsmith.workbench.check import Verdict, check
from targetsmith.workbench.compare.results import Comparison
from targetsmith.workbench.explain.notation import byte_order
from targetsmith.workbench.opcode_space import has_opcode
from targetsmith.workbench.reading import Described, readable_target
from targetsmith.workbench.report import charts, manual
from targetsmith.workbench.report.markup import tag
from targetsmith.workbench.report.opcode_map import drawn_spaces, free_share, opcode_section


def report(target: Described = "", comparison: Comparison | None = None) -> str:
    """The HTML that `targetsmith report` writes. `comparison` is what `compare` has found."""
    target = readable_target(target)
    verdict = check(target)
    sections = {
        "Comparison": charts.comparison_section(comparison) if comparison else [],
        "Profiles": charts.profile_section(comparison) if comparison else [],
        "Candidates": charts.candidate_section(comparison) if comparison else [],
        "Opcode space": opcode_section(target),
        "Instructions": manual.instruction_section(target),
        "Registers": manual.register_section(target),
        "Convention": manual.convention_section(target),
        "Operations": manual.operation_section(verdict.operations),
        "Findings": manual.finding_section(verdict),
    }
    anchors = {title: title.lower().replace(" ", "-") for title in sections if sections[title]}
    links = [tag("a", title, href=f"#{anchor}") for title, anchor in anchors.items()]
    main = tag(
        "main",
        _header(target, verdict),
        *[tag("section", tag("h2", t), *sections[t], id=anchor) for t, anchor in anchors.items()],
    )
    script = _asset("page.js")
    body = tag("body", tag("nav", tag("b", target.name), *links), main, tag("script", script))
    text = tostring(tag("html", _head(target, script), body, lang="en"), "unicode", method="html")
    return "<!DOCTYPE html>\n" + text.encode("utf-8", "replace").decode() + "\n"


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _head(target: Target, script: str) -> Element:
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{target.name} - Targetsmith"),
        tag("style", _asset("page.css")),
    )


def _header(target: Target, verdict: Verdict) -> Element:
    present = [each for each in target.instructions if has_opcode(each) and not each.unavailable]
    lengths = sorted({each.width for each in present})
    errors = len(verdict.errors)
    figures = [
        (str(len(present)), "instructions"),
        (" / ".join(map(str, lengths)) or "no", "bits in each"),
        *[(f"{free_share(s):.0%}", "of the opcode space free") for s in drawn_spaces(target)[:1]],
        (f"{errors} / {len(verdict.findings) - errors}", "errors / warnings"),
    ]
    traits = [f"{target.pointer_bits}-bit pointers", byte_order(target), target.abi_name]
    return tag(
        "header",
        tag("h1", target.name, " ", tag("small", os.path.basename(target.request.path))),
        tag("p", *[tag("span.chip", each) for each in [*traits, *sorted(target.features)] if each]),
        tag("div.figures", *[tag("div.card", tag("b", value), text) for value, text in figures]),
    )
