"""Seeded instructions for toy.td, with patterns, aliases, schedules, mappings and predicates."""

import random

ARGUMENTS = {  # each kind of operand, and what an alias may give for it
    "GPR": ["GPR:$", "Low:$", "Loud:$", "R0", "R7", "zero_reg"],
    "Low": ["Low:$", "R1"],
    "Loud": ["Loud:$", "GPR:$", "R2"],
    "i32imm": ["i32imm:$", "small:$", "hex:$", "0", "-1", "0b101"],
    "small": ["small:$", "3"],
    "hex": ["hex:$", "255"],
    "label": ["label:$"],
    "memory": ["memory:$", "GPR:$, 0", "R0, hex:$x"],
    "indexed": [],
    "shifted": ["shifted:$", "Low:$, 1"],
    "condition": ["condition:$", "14, zero_reg"],
    "sets_flags": ["sets_flags:$", "Flags", "zero_reg"],
    "ptr_rc": [],
    "unknown": [],
}
FLAGS = """
isReturn isEHScopeReturn isBranch isIndirectBranch isCompare isMoveImm isMoveReg isBitcast
isSelect isBarrier isCall isAdd isTrap canFoldAsLoad mayLoad mayStore mayRaiseFPException isMeta
isConvertibleToThreeAddress isCommutable isTerminator isReMaterializable isPredicable
isUnpredicable hasDelaySlot usesCustomInserter hasPostISelHook isNotDuplicable isConvergent
isAuthenticated isAsCheapAsAMove hasExtraSrcRegAllocReq hasExtraDefRegAllocReq isRegSequence
isPseudo isPreISelOpcode isExtractSubreg isInsertSubreg variadicOpsAreDefs hasSideEffects
""".split()
TABLES = ["UseNamedOperandTable", "UseLogicalOperandMappings"]
PUNCTUATION = [", ", ", ", " ", "{,|;} ", ", #", " $$", r" \\{", r"\n\t", r" \"", "!", "${:note} "]
FEATURES = ["HasFast", "Has10", "Has9", "Optimizing"]
VALUES = [  # of $a
    *["(not Low:$a)", "(load Low:$a)", "(add (load Low:$a), 1)", "(load_or_not Low:$a)"],
    *[f"(int_toy_{name} Low:$a)" for name in "pure read write hidden noisy any".split()],
]
PATTERNS = [
    "(outs GPR:$d), (ins Low:$a), {}, [(set GPR:$d, (f32 (bitconvert Low:$a)))]",
    "(outs Low:$d), (ins Low:$a), {}, [(set Low:$d, (null_frag Low:$a))]",
    "(outs Low:$d), (ins memory:$a), {}, [(set Low:$d, (load address:$a))]",
    "(outs Low:$d), (ins memory:$a), {}, [(set Low:$d, (not loaded:$a))]",
    "(outs), (ins Low:$v, memory:$a, condition:$c), {}, [(store Low:$v, address:$a)]",
    "(outs), (ins Low:$a), {}, [(poke Low:$a)]",
    *[f"(outs Low:$d), (ins Low:$a), {{}}, [(set Low:$d, {value})]" for value in VALUES],
]
CHECKS = """TruePred; FalsePred; CheckIsRegOperand<0>; CheckIsVRegOperand<1>; CheckIsImmOperand<2>;
CheckRegOperand<0, R3>; CheckInvalidRegOperand<1>; CheckImmOperand<1, -4>; CheckZeroOperand<2>;
CheckImmOperand_s<1, "Toy::ALWAYS">; CheckImmOperandLT<1, 8>; CheckImmOperandGE<1, 2>;
CheckImmOperandRange<0, 1, 5>; CheckSameRegOperand<0, 1>; CheckNumOperands<3>; CheckOpcode<[I0]>;
CheckOpcode<[I1, I2]>; CheckPseudo<[I3, COPY]>; CheckNonPortable<"MI.isCall()">; IsScaled;
CheckFunctionPredicate<"mc", "machine">; CheckFunctionPredicateWithTII<"mc", "machine">;
CheckImmOperandSimple<1>; CheckRegOperandSimple<0>; CheckAll<[]>""".split(";")
HEADING = """include "toy.td"
let FunctionMapper = "scale" in def IsScaled : CheckImmOperand<1, 2>;
class Mapping<list<string> rows, list<string> columns, list<string> key, list<list<string>> values>
    : InstrMapping {
  let FilterClass = "Related";
  let RowFields = rows;
  let ColFields = columns;
  let KeyCol = key;
  let ValueCols = values;
}
def getOther : Mapping<["Family", "Width"], ["Form"], ["a"], [["b"]]>;
def getAny : Mapping<["Family"], ["Form", "Width"], ["b", "8"], [["a", "8"], ["b", "16"]]>;
def getNone : Mapping<["Family", "Width"], ["Form"], ["c"], [["a"]]>;
"""


def _some(rng, items, most):
    return ", ".join(rng.sample(items, rng.randint(0, most)))


def _text(rng, names):
    text = rng.choice(["add", "sub{l|}", "{b|jump}.w", "ad", "", "\tmove"]) + rng.choice(" \t")
    for name in names:
        reference = rng.choice([f"${name}"] * 4 + [f"${{{name}}}", f"${{{name}:low}}"])
        text += reference + rng.choice(PUNCTUATION)
    return '"' + text.replace("\t", r"\t") + '"'


def _instruction(rng, name, related):
    outputs = rng.choices(["GPR", "Low", "Loud"], k=rng.randint(0, 2))
    inputs = rng.choices(list(ARGUMENTS), k=rng.randint(0, 6))
    lets = [f"{flag} = {rng.randrange(2)}" for flag in rng.sample(FLAGS, 4) + TABLES]
    lets += [
        f"Size = {rng.randrange(9)}",
        f"TSFlags = {rng.getrandbits(rng.choice([0, 8, 64])):#x}",
        f"Uses = [{_some(rng, ['Flags', 'R0'], 1)}]",
        f"Defs = [{_some(rng, ['Flags', 'R0', 'R1'], 2)}]",
        f"Predicates = [{_some(rng, [*FEATURES, 'HasNested'], 3)}]",
        f"Itinerary = {rng.choice(['NoItinerary', 'Quick', 'Slow'])}",
        f"SchedRW = [{_some(rng, ['WriteSum', 'WriteLoad', 'ReadBase'], 3)}]",
    ]
    outs = [f"{kind}:$o{at}" for at, kind in enumerate(outputs)]
    ins = [f"{kind}:$i{at}" for at, kind in enumerate(inputs)]
    names = [operand.partition("$")[2] for operand in outs + ins]
    if outputs and rng.random() < 0.5:
        ties = ["@earlyclobber $o0", "$tied = $o0"]
        ties += [f"$o0 = $i{at}.base" for at, kind in enumerate(inputs) if kind == "memory"]
        tie = rng.choice(ties)
        lets.append(f'Constraints = "{tie}"')
        if "tied" in tie:
            ins.insert(rng.randint(0, len(ins)), f"{outputs[0]}:$tied")
    ins += ["variable_ops"] * (rng.random() < 0.1)
    mixin = rng.choice([""] * 8 + [", Deprecated<Old>", ', ComplexDeprecationPredicate<"Odd">'])
    text = (
        f"def {name} : Op<(outs {', '.join(outs)}), (ins {', '.join(ins)}), {_text(rng, names)}>"
        f"{mixin}{related} {{{''.join(f' let {let};' for let in lets)} }}\n"
    )
    aliases = rng.randint(0, 3) if all(ARGUMENTS[kind] for kind in inputs) else 0
    return text + "".join(_alias(rng, name, outputs + inputs) for _ in range(aliases))


def _alias(rng, name, kinds):
    arguments, shown = [], []
    for at, kind in enumerate(kinds):
        argument = rng.choice(ARGUMENTS[kind])
        variable = "same" if argument == "GPR:$" and rng.random() < 0.5 else f"a{at}"
        arguments.append(argument.replace("$", f"${variable}"))
        if argument == "memory:$":
            shown.append(f"${{{variable}.base}}")
        elif argument.endswith("$") and kind != "condition":
            shown.append(f"${variable}")
    text = f"{rng.choice(['short', '{one|two}'])} {', '.join(shown)}".strip()
    return (
        f'def : InstAlias<"{text}", ({name} {", ".join(arguments)}), {rng.randint(0, 2)}>, '
        f"Requires<[{_some(rng, FEATURES, 2)}]>;\n"
    )


def _selected(rng, number):
    """One instruction with a pattern of its own, and one whose flags come from `Pat`s."""
    value = rng.choice(VALUES)
    own = rng.choice(PATTERNS).format('"own"')
    text = f'def Own{number} : Op<{own}>;\ndef By{number} : Op<(outs Low:$d), (ins Low:$a), "">;\n'
    for result in rng.sample([f"(By{number} $a)", f"(By{number} (By{number} $a))"], 2):
        text += f"def : Pat<(i32 {value}), {result}>;\n"
    return text


def _check(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(CHECKS).strip()
    if rng.random() < 0.4:
        return f"CheckNot<{_check(rng, depth - 1)}>"
    terms = ", ".join(_check(rng, depth - 1) for _ in range(rng.randint(1, 3)))
    return f"Check{rng.choice(['All', 'Any'])}<[{terms}]>"


def _statement(rng, depth):
    if depth == 0 or rng.random() < 0.6:
        return f"MCReturnStatement<{_check(rng, 3)}>"
    case = f"MCOpcodeSwitchCase<[I4, I5], {_statement(rng, depth - 1)}>"
    return f"MCOpcodeSwitchStatement<[{case}], {_statement(rng, depth - 1)}>"


def description(seed, count):
    """With so many plain instructions, at least 30."""
    rng = random.Random(seed)
    text = HEADING
    for number in range(count):
        cell = f', Related<"f{number // 4}", "{"ab"[number % 2]}", "{8 << number // 2 % 2}">'
        text += _instruction(rng, f"I{number}", cell if rng.random() < 0.6 else "")
    for number in range(count // 5):
        text += _selected(rng, number)
        text += f'def : TIIPredicate<"is{number}", {_statement(rng, 2)}>;\n'
    for model in ("Little", "Big"):
        for digit in rng.sample(range(1, min(10, count // 10)), 2):
            members = rng.choice(
                [
                    f'(instregex "I{digit}")',
                    f'(instregex "^I{digit}[0-4]?$", "(Own|By){digit}$")',
                    f'(instregex "I{digit}.|By{digit}")',
                    f"(instrs I{digit}1, I{digit})",
                ]
            )
            text += f"def : InstRW<[WriteSum], {members}> {{ let SchedModel = {model}; }}\n"
    return text
