"""The description that `targetsmith new` writes, with a mistake in it."""

from oracles import ROOT

TEMPLATE = (ROOT / "src/targetsmith/templates/cpu.td").read_text().replace("@NAME@", "spark")

UNARY = """
class Unary<int opcode, string name, list<dag> pattern = []>
    : A<opcode, (outs GPR:$a), (ins GPR:$b), name # "\\t$a, $b", pattern> {
  bits<4> b;
  let Inst{19-16} = b;
}
"""


def write(folder, change):
    """A change is more text, or a pair of some text and what replaces it. Gives the file's path."""
    if isinstance(change, str):
        text = TEMPLATE + UNARY + change + "\n"
    else:
        assert change[0] in TEMPLATE
        text = TEMPLATE.replace(*change, 1)
    path = folder / "spark.td"
    path.write_text(text)
    return path
