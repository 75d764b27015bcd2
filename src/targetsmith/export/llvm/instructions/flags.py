"""The flags of each instruction: declared, implied by its operands, or inferred from patterns.

An instruction that leaves `mayLoad`, `mayStore` or `hasSideEffects` open takes them from the first
pattern that yields it alone. All patterns must then agree with the instructions that they yield.
"""

from collections.abc import Callable
from typing import Final, final

from targetsmith.export.llvm.instruction_set import Instruction, InstructionSet
from targetsmith.export.llvm.instructions.patterns import Match, read_matches
from targetsmith.export.llvm.instructions.shapes import BITCAST, LOADS, SIDE_EFFECTS, STORES
from targetsmith.support.errors import Note
from targetsmith.tablegen.record import Record

_EFFECTS: Final = {"hasSideEffects": SIDE_EFFECTS, "mayStore": STORES, "mayLoad": LOADS}
_ALL_EFFECTS: Final = SIDE_EFFECTS | STORES | LOADS
_FLAGS: Final = {  # LLVM's name, and the field that sets it if one alone does
    "PreISelOpcode": "isPreISelOpcode",
    "Pseudo": "isPseudo",
    "Meta": "isMeta",
    "Return": "isReturn",
    "EHScopeReturn": "isEHScopeReturn",
    "Branch": "isBranch",
    "IndirectBranch": "isIndirectBranch",
    "Compare": "isCompare",
    "MoveImm": "isMoveImm",
    "MoveReg": "isMoveReg",
    "Bitcast": "isBitcast",
    "Add": "isAdd",
    "Trap": "isTrap",
    "Select": "isSelect",
    "Barrier": "isBarrier",
    "DelaySlot": "hasDelaySlot",
    "Call": "isCall",
    "FoldableAsLoad": "canFoldAsLoad",
    "MayLoad": "",
    "MayStore": "",
    "MayRaiseFPException": "mayRaiseFPException",
    "Predicable": "",
    "ConvertibleTo3Addr": "isConvertibleToThreeAddress",
    "Commutable": "isCommutable",
    "Terminator": "isTerminator",
    "Rematerializable": "isReMaterializable",
    "NotDuplicable": "isNotDuplicable",
    "HasOptionalDef": "",
    "UsesCustomInserter": "usesCustomInserter",
    "HasPostISelHook": "hasPostISelHook",
    "Variadic": "",
    "UnmodeledSideEffects": "",
    "CheapAsAMove": "isAsCheapAsAMove",
    "ExtraSrcRegAllocReq": "hasExtraSrcRegAllocReq",
    "ExtraDefRegAllocReq": "hasExtraDefRegAllocReq",
    "RegSequence": "isRegSequence",
    "ExtractSubreg": "isExtractSubreg",
    "InsertSubreg": "isInsertSubreg",
    "Convergent": "isConvergent",
    "VariadicOpsAreDefs": "variadicOpsAreDefs",
    "Authenticated": "isAuthenticated",
}


@final
class _Effects:
    """What is known of one instruction."""

    def __init__(self, record: Record) -> None:
        self.present = 0
        self.open = 0
        self.source: Record | None = None
        """The pattern that settled what was open."""
        for field, effect in _EFFECTS.items():
            if not record.is_set(field):
                self.open |= effect
            elif record.get_bool(field):
                self.present |= effect


@final
class InferredFlags:
    def __init__(self, instructions: InstructionSet, report: Callable[[str], None] | None) -> None:
        self._renames = instructions.target.get_bool("AllowRegisterRenaming")
        self._effects = {each.record: _Effects(each.record) for each in instructions.all}
        matches = read_matches(instructions, report)
        for match in matches:
            if len(match.instructions) == 1:
                self._infer(match)
        guesses = instructions.target.get_record("InstructionSet")
        for record, effects in self._effects.items():
            if effects.open and effects.source is None:
                if not guesses.get_bool("guessInstructionProperties"):
                    fields = _fields(effects.open)
                    raise record.error(f"no pattern tells {fields} of '{record.name}': set it")
                effects.present |= effects.open & SIDE_EFFECTS
        for match in matches:
            if match.instructions:
                self._verify(match)

    def names(self, instruction: Instruction) -> str:
        """Its flags in C++, each after a `|`."""
        record, groups = instruction.record, instruction.operands.groups
        present = self._effects[record].present
        has_predicate = has_optional_def = False
        for group in groups:
            if group.record.is_a("Operand") and group.record.is_a("PredicateOp"):
                has_predicate = True
            elif group.record.is_a("OptionalDefOperand"):
                has_optional_def = True
        is_predicable = has_predicate or record.get_bool("isPredicable")
        derived = {
            "Bitcast": present & BITCAST != 0,
            "MayLoad": present & LOADS != 0,
            "MayStore": present & STORES != 0,
            "UnmodeledSideEffects": present & SIDE_EFFECTS != 0,
            "Predicable": is_predicable and not record.get_bool("isUnpredicable"),
            "HasOptionalDef": has_optional_def,
            "Variadic": instruction.operands.is_variadic,
            "ExtraSrcRegAllocReq": not self._renames,
            "ExtraDefRegAllocReq": not self._renames,
        }
        return "".join(
            [
                f"|(1ULL<<MCID::{name})"
                for name, field in _FLAGS.items()
                if derived.get(name, False) or (field != "" and record.get_bool(field))
            ]
        )

    def _infer(self, match: Match) -> None:
        instruction = match.instructions[0]
        effects = self._effects[instruction]
        if effects.source is not None:
            return
        if effects.open:
            effects.source = match.record
        # An instruction may load, or have side effects, where its pattern does not.
        wrong = (match.shape & ~effects.present) | (effects.present & ~match.shape & STORES)
        wrong &= _ALL_EFFECTS & ~effects.open
        if wrong:
            note = Note(f"'{instruction.name}' is here", instruction.place)
            message = f"this pattern contradicts {_fields(wrong)} of '{instruction.name}'"
            raise match.record.error(message, notes=[note])
        is_own = match.record is instruction
        effects.present |= match.shape & (_ALL_EFFECTS | (BITCAST if is_own else 0))

    def _verify(self, match: Match) -> None:
        missing = match.shape & _ALL_EFFECTS
        if match.shape & SIDE_EFFECTS:
            missing &= ~STORES
        if match.shape & STORES:
            missing &= ~LOADS
        for instruction in match.instructions:
            missing &= ~self._effects[instruction].present
        if missing:
            notes = [Note(f"'{each.name}' is here", each.place) for each in match.instructions]
            for instruction in match.instructions:
                source = self._effects[instruction].source
                if source is not None and source is not instruction:
                    notes.append(
                        Note(f"'{instruction.name}' has its flags from here", source.place)
                    )
            message = f"this pattern needs {_fields(missing)} on an instruction that it yields"
            raise match.record.error(message, notes=notes)


def _fields(effects: int) -> str:
    return " and ".join([field for field, effect in _EFFECTS.items() if effects & effect])
