"""The names of the rules, each with the way forward that suits most of its findings."""

from typing import Final

ADVICE: Final = {
    # What the readers refuse. Every tool stops at these.
    "reading": "",
    "operands": "",
    "expansion": "",
    "pattern": "",
    "semantics": "",
    "size": "set Size to the length of Inst, in address units",
    "field-without-operand": "give an operand that name, or fix the field's bits with a let",
    "operand-without-bits": "declare a bits field of that name and put it in Inst, "
    "or tie the operand to an output",
    "operand-gap": "put every bit of the field in Inst; only the lowest may be left out",
    "empty-range": "make the operand's test and its field agree",
    "register-field": "",
    # Encodings and syntax
    "ambiguous-encoding": "change an opcode; if one only spells the other, make it an InstAlias "
    "or set isCodeGenOnly",
    "immediate-range": "widen the field, or narrow the operand's test",
    "pseudo-size": "remove Size, which the expansion decides",
    "ambiguous-syntax": "change a mnemonic; if one only serves patterns, set isCodeGenOnly",
    "operand-not-written": "write it in the AsmString",
    # Registers
    "sub-register": "correct the size or the offset of the SubRegIndex; both are in bits",
    "class-size": "correct the class's Size or its types",
    "register-encoding": "give each its own HWEncoding",
    "register-name": "give each its own name",
    "dwarf-number": "give each its own number, or say that they share one with DwarfRegAlias",
    "no-integer-class": "give an allocatable RegisterClass a type such as i32",
    "class-copy": "add a move with `let isMoveReg = true`, or set `isAllocatable = false`",
    "class-spill": "add a load and a store with patterns, or set `isAllocatable = false`",
    "convention": "",
    # Patterns
    "pattern-skipped": "",
    "pattern-never-wins": "remove it, correct what it matches, or raise its AddedComplexity",
    "flags": "",
    # Completeness
    "impossible-operation": "",
    "cannot-compile": "",
    "no-meaning": "give it a Pattern or Semantics; until then a program stops where it runs",
    # Proofs
    "refuted": "",
    "undecided": "",
    "waiver": "",
}

READERS_RULES: Final = frozenset(list(ADVICE)[: list(ADVICE).index("ambiguous-encoding")])
