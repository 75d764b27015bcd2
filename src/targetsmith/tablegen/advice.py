"""Notes that lead from a failed name or value to its current spelling, or a near one."""

from collections.abc import Iterable
from typing import Final

from targetsmith.support.errors import Note

_RENAMED: Final = {
    "!car": "!head",
    "!cdr": "!tail",
    "!null": "!empty",
    "!nameconcat": "!cast<CLASS>(a # b)",
    "AssemblerCondString": "AssemblerCondDag",
    "CompositeIndices": "ComposedSubRegIndex",
    "FlagVT": "Glue",
    "Fragment": "Fragments",
    "GCCBuiltin": "ClangBuiltin",
    "IntrReadArgMem": "IntrReadMem, IntrArgMemOnly",
    "IntrReadWriteArgMem": "IntrArgMemOnly",
    "MethodBodies": "AltOrders and AltOrderSelect",
    "MethodProtos": "AltOrders and AltOrderSelect",
    "ResourceCycles": "ReleaseAtCycles",
    "SDNPInFlag": "SDNPInGlue",
    "SDNPOptInFlag": "SDNPOptInGlue",
    "SDNPOutFlag": "SDNPOutGlue",
    "SDNPWantParent": "let WantsParent = true",
    "SDNPWantRoot": "let WantsRoot = true",
    "StartAtCycles": "AcquireAtCycles",
    "SubRegSet": "the SubRegs and SubRegIndices of each register",
    "atomic_load_8": "atomic_load_nonext_8",
    "atomic_load_16": "atomic_load_nonext_16",
    "atomic_load_32": "atomic_load_nonext_32",
    "atomic_load_64": "atomic_load_nonext_64",
    "fextend": "fpextend",
    "fmaxnan": "fmaximum",
    "fminnan": "fminimum",
    "iPTRAny": "pAny",
    "isSimpleLoad": "canFoldAsLoad",
    "isTwoAddress": 'Constraints = "$src = $dst"',
    "membarrier": "atomic_fence",
    "neverHasSideEffects": "hasSideEffects = 0",
    "usesCustomDAGSchedInserter": "usesCustomInserter",
}
_REMOVED: Final = (
    "SubRegClasses",
    "decodePositionallyEncodedOperands",
    "isMCAsmWriter",
    "noNamedPositionallyEncodedOperands",
    "useDeprecatedPositionallyEncodedOperands",
)
_RETYPED: Final = {
    "AssemblerPredicate:cond": 'a dag: (all_of FeatureA) for "FeatureA"',
    "CostPerUse": "a list: CostPerUse = [1] for CostPerUse = 1",
    "HwMode:Ps": 'a list of predicates after the features: HwMode<"+f", [HasF]>',
    "RegisterClass:regList": "a dag: (add A, B) for [A, B]",
    "SubRegIndex:size": "the size in bits: SubRegIndex<32>",
}


def for_unknown(name: str, known: Iterable[str]) -> list[Note]:
    if name in _RENAMED:
        return [Note(f"'{name}' is from an older LLVM; today it is: {_RENAMED[name]}")]
    if name in _REMOVED:
        return [Note(f"'{name}' is from an older LLVM; today it is not needed")]
    from difflib import get_close_matches

    initial = name[:1].lower()
    likely = [
        each for each in known if abs(len(each) - len(name)) < 3 and each[:1].lower() == initial
    ]
    close = get_close_matches(name, likely[:5000], 1, 0.75) if len(name) < 200 else []
    return [Note(f"did you mean '{each}'?") for each in close]


def for_wrong_value(name: str) -> list[Note]:
    """`name` is a field, or a template argument under its qualified name."""
    if name not in _RETYPED:
        return []
    return [Note(f"older LLVMs had another form; today's takes {_RETYPED[name]}")]
