"""`targetsmith report`. Chromium opens the page as a local file, and gives back its elements."""

import re
from html.parser import HTMLParser
from urllib.parse import quote

import pytest
from oracles import ROOT, call, tool

from targetsmith import compare, load_target, report
from targetsmith.cli.main import main
from targetsmith.workbench.check import Verdict
from targetsmith.workbench.report import page

EXAMPLES = ROOT / "examples"
MAC = EXAMPLES / "extensions" / "mac.td"
MARKUP = "</code></script><img src=x><b id='planted'>&amp;"
CLASHING = f"""{MAC.read_text()}
def "{MARKUP}" : RVInstR<0, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2),
                         "odd", "$rd, $rs1, $rs2 <u>under</u>">;
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        self.text += data + " "

    def having(self, name):
        return [each for each in self.elements if name in each.get("class", "").split()]

    def shown(self):
        return [e["data-words"].split()[0] for e in self.having("entry") if "hidden" not in e]


def in_chromium(path, fragment):
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--disable-component-update", f"--user-data-dir={path.parent / 'profile'}"]
    address = f"{path.as_uri()}#{quote(fragment, safe='=')}"
    return Page(call(tool("chromium"), *flags, "--dump-dom", address, timeout=300))


@pytest.fixture
def unchecked(monkeypatch):
    """The checks take most of a report's time, and have tests of their own."""
    monkeypatch.setattr(page, "check", lambda target: Verdict(target.name, (), (), (), (), ()))


@pytest.fixture(scope="module")
def clashing(tmp_path_factory):
    description = tmp_path_factory.mktemp("report") / "a <cpu>.td"
    description.write_text(CLASHING)
    output = description.with_suffix(".html")
    assert main(["report", f"--target={description}", "-march=rv32im", "-o", str(output)]) == 0
    return output


@pytest.mark.parametrize(
    "cpu",
    [
        "mips",
        "tiny16",
        "pairs8/pairs8.td",
        "harvard/word16.td",
        "accumulator/acc8.td",
        "vector-registers/riscv32-vp.td",
    ],
)
def test_the_page_has_everything_and_needs_nothing(cpu, unchecked):
    target = load_target(EXAMPLES / cpu if "/" in cpu else cpu)
    html = report(target)
    parsed = Page(html)
    assert len(parsed.having("entry")) == len(target.instructions)
    assert len(parsed.having("register")) == len(target.registers)
    assert parsed.having("map") and "Stack pointer" in parsed.text
    anchors = {f"#{each['id']}" for each in parsed.elements if "id" in each}
    assert {each["href"] for each in parsed.elements if "href" in each} <= anchors
    assert not re.search(r" src=|url\(|@import|https?:", html) and str(ROOT) not in html


def test_the_map_shows_the_opcodes_that_are_free(clashing):
    cells = [each for each in Page(clashing.read_text()).elements if each["tag"] == "td"]
    states = {each["title"].partition(":")[0]: each["class"] for each in cells if "title" in each}
    major = {bits[-7:]: state for bits, state in states.items() if bits.startswith("-" * 25)}
    assert len(major) == 32
    assert [major[bits] for bits in ("0001011", "0101011", "0110111", "1000011")] == [
        "partial",
        "free",
        "full",
        "other",
    ]


def test_markup_stays_text_and_words_are_searched(clashing):
    parsed = in_chromium(clashing, "search=MULH rs2")
    assert parsed.shown() == ["mulh", "mulhu", "mulhsu"]
    assert f"'{MARKUP}' cannot be told from 'MAC'" in parsed.text
    assert "<u>under</u>" in parsed.text and "a <cpu>.td" in parsed.text
    tags = [each["tag"] for each in parsed.elements]
    assert "img" not in tags and "u" not in tags and tags.count("script") == 1
    assert "planted" not in [each.get("id") for each in parsed.elements]


def test_a_word_is_decoded(clashing):
    assert in_chromium(clashing, "search=0x02c58533").shown() == ["mul"]


def test_a_link_opens_an_instruction_that_is_not_listed(clashing):
    number = next(each.number for each in load_target().instructions if each.name == "FADD_S")
    parsed = in_chromium(clashing, f"instruction-{number}")
    assert {"fadd_s", "mac"} <= set(parsed.shown()) and "fsub_s" not in parsed.shown()
    assert [e["id"] for e in parsed.having("entry") if "open" in e] == [f"instruction-{number}"]


def test_programs_give_charts_and_profiles(tmp_path, unchecked):
    program, broken = tmp_path / "<i>.c", tmp_path / "broken.c"
    program.write_text("""volatile int a = 3;
        int main(void) { int s = 0; for (int i = 0; i < 99; i++) s += a * a; return s != 891; }""")
    broken.write_text("int main(void) { return x; }")
    comparison = compare(["riscv32", MAC], [program, broken], candidates=1, jobs=1)
    parsed = Page(report(MAC, comparison))
    before, after = comparison.runs[:2]
    assert f"{after.cycles:,} {after.cycles / before.cycles - 1:+.1%}" in parsed.text
    assert f"width:{after.cycles / before.cycles:.2%}" in [e["style"] for e in parsed.having("bar")]
    assert "MAC 99" in parsed.text and re.search(r"mac \w+, \w+, \w+ 99 99", parsed.text)
    assert comparison.candidates[0].definition in parsed.text
    assert "undeclared identifier" in parsed.text
    assert "i" not in [each["tag"] for each in parsed.elements]


def test_an_unfinished_description_gets_a_page_with_its_mistakes(tmp_path):
    path = tmp_path / "start.td"
    path.write_text("""include "llvm/Target/Target.td"
        def R0 : Register<"r0">;
        def G : RegisterClass<"T", [i16], 16, (add R0)>;
        def LI : Instruction {
          let OutOperandList = (outs G:$rd); let InOperandList = (ins i16imm:$k);
          let AsmString = "li $rd, $k"; let Size = 2;
          bits<16> Inst; bits<3> rd; let Inst{15-3} = 5; let Inst{2-0} = rd;
        }""")
    html = report(path)
    assert Page(html).having("error") and "$k" in html and "0000000000101" in html
    assert html == report(path)


def test_bad_usage_leaves_files_alone(tmp_path):
    output = tmp_path / "old.html"
    output.write_text("old")
    assert main(["report", "--target=absent.td", "-o", str(output)]) == 1
    assert main(["report", f"--target={output}", "-o", str(output)]) == 1
    for arguments in (["--target=mips", "--target=tiny16"], [str(output)]):
        with pytest.raises(SystemExit, match="2"):
            main(["report", *arguments])
    assert output.read_text() == "old"
