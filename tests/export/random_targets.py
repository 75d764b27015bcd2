"""Seeded register files: nested, aliased and artificial registers, tuples, modes and classes."""

import random

HEADING = """
include "llvm/Target/Target.td"
def Wide : HwMode<"+wide", []>;
def Narrow : HwMode<"+narrow", []>;
def Word : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
defvar WordSizes = RegInfoByHwMode<[DefaultMode, Wide], [RegInfo<32, 32, 32>, RegInfo<64, 64, 64>]>;
def Instructions : InstrInfo;
def Toy : Target { let InstructionSet = Instructions; }
let Namespace = "Toy" in {
  def lo : SubRegIndex<16>;
  def hi : SubRegIndex<16, 16>;
  def even : SubRegIndex<32>;
  def odd : SubRegIndex<32, 32>;
  def d0 : SubRegIndex<64>;
  def d1 : SubRegIndex<64, 64>;
  foreach n = 0...3 in def s # n : SubRegIndex<32, !mul(n, 32)>;
}
"""
EXTRAS = [
    'let Namespace = "Toy" in def odd_lo : ComposedSubRegIndex<odd, lo>;',
    'let Namespace = "Toy" in def d1_odd : ComposedSubRegIndex<d1, odd>;',
    'let Namespace = "Toy", CoveringSubRegIndices = [s1, s2] in def middle : SubRegIndex<64, 32>;',
    'let Namespace = "Toy" in def Alternative : RegAltNameIndex;',
    'let Namespace = "Toy" in def SAME : Register<"same">, DwarfRegAlias<R1>;',
    'def Nothing : RegisterClass<"Toy", [i32], 32, (add)>;',
    "def GeneralPurposeRegisters : RegisterCategory<[All]>;",
    'def : RegisterClass<"Toy", [ValueTypeByHwMode<[Narrow], [i16]>, i32], 32, (shl All, 1)> {'
    " let RegInfos = WordSizes; }",
    'def NoDefault : RegisterClass<"Toy", [i32], 32, (trunc All, 3)> {'
    " let RegInfos = RegInfoByHwMode<[Wide], [RegInfo<64, 64, 64>]>; }",
]


def _register(rng, name, parts=(), indices=(), aliases=()):
    lets = [
        f"SubRegs = [{', '.join(parts)}]<Register>",
        f"SubRegIndices = [{', '.join(indices)}]<SubRegIndex>",
    ]
    lets += ['Namespace = "Toy"', f"HWEncoding = {rng.randrange(64)}"]
    lets += [f"Aliases = [{', '.join(aliases)}]<Register>"]
    for chance, let in [
        (0.85 * (len(parts) > 1), "CoveredBySubRegs = 1"),
        (0.05, "isConstant = 1"),
        (0.1, "CostPerUse = [1, 2]"),
        (0.03, "PositionOrder = 1"),
        (0.5, f"DwarfNumbers = [{rng.randrange(-2, 40)}, {rng.randrange(-1, 40)}]"),
    ]:
        if rng.random() < chance:
            lets.append(let)
    return f'let {", ".join(lets)} in def {name} : Register<"{name.lower()}">;\n'


def _subset(rng, names):
    chosen = rng.sample(names, rng.randint(1, len(names)))
    return f"(add {', '.join(chosen)})"


def _class(rng, name, members, bits):
    lets = [
        let
        for chance, let in [
            (0.15, "isAllocatable = 0"),
            (0.1, "GeneratePressureSet = 0"),
            (0.1, f"CopyCost = {rng.choice([-1, 2])}"),
            (0.1, f"BaseClassOrder = {rng.randrange(3)}"),
            (0.1, "Weight = 3"),
            (0.1, "AllocationPriority = 5; let GlobalPriority = 1; let TSFlags = 17"),
            (0.1, f"AltOrders = [(rotl {name}, 1)]; let AltOrderSelect = [{{ return 1; }}]"),
        ]
        if rng.random() < chance
    ]
    type = f"i{bits}" if bits != 96 else "untyped"
    if bits == 32 and rng.random() < 0.3:
        type, lets = "Word, f32", [*lets, "RegInfos = WordSizes"]
    body = "".join(f" let {let};" for let in lets)
    alignment = rng.choice([16, 32, 32])
    return f'def {name} : RegisterClass<"Toy", [{type}], {alignment}, {members}> {{{body} }}\n'


def target(seed):
    rng = random.Random(seed)
    text = HEADING
    if rng.random() < 0.3:
        ranges = "SubRegRangeByHwMode<[Wide], [SubRegRange<64, 64>]>"
        text = text.replace("def odd", f"let SubRegRanges = {ranges} in def odd")
    halves, words, pairs = [], [], []
    for number in range(rng.randint(4, 8)):
        parts = [f"L{number}", f"H{number}"][: rng.choice([0, 1, 2, 2])]
        for part in parts:
            is_artificial = part[0] == "H" and rng.random() < 0.2
            text += "let isArtificial = 1 in " * is_artificial + _register(rng, part)
            halves += [part] * (not is_artificial)
        aliases = [rng.choice(words)] if words and rng.random() < 0.1 else []
        text += _register(rng, f"R{number}", parts, ["lo", "hi"][: len(parts)], aliases)
        words.append(f"R{number}")
    for number in range(rng.randint(0, len(words) // 2)):
        text += _register(rng, f"D{number}", words[2 * number : 2 * number + 2], ["even", "odd"])
        pairs.append(f"D{number}")
    text += f'def All : RegisterClass<"Toy", [i32], 32, (add {", ".join(words)})>;\n'
    for length in rng.sample([2, 3, 4], rng.randint(0, 2)):
        if not (length == 2 and pairs):
            indices = ", ".join(f"s{at}" for at in range(length))
            columns = ", ".join(f"(shl All, {at})" for at in range(length))
            text += f"def T{length} : RegisterTuples<[{indices}], [{columns}]>;\n"
            text += _class(rng, f"Runs{length}", f"(add T{length})", 32 * length)
    if len(pairs) > 1 and rng.random() < 0.6:
        columns = f"(add {', '.join(pairs[:-1])}), (add {', '.join(pairs[1:])})"
        text += f"def Quads : RegisterTuples<[d0, d1], [{columns}]>;\n"
        text += _class(rng, "Wider", "(add Quads)", 128)
    text += "".join(f"{extra}\n" for extra in EXTRAS if rng.random() < 0.3)
    for bits, names in [(16, halves), (32, words), (64, pairs)]:
        for number in range(rng.randint(0, 3) if names else 0):
            text += _class(rng, f"C{bits}_{number}", _subset(rng, names), bits)
    text += f"def Saved : CalleeSavedRegs<{_subset(rng, words + pairs)}> {{\n"
    text += f"  let OtherPreserved = {_subset(rng, halves + words[:1])};\n}}\n"
    return text.replace('"Toy"', '""') if rng.random() < 0.1 else text
