"""The `MCInstrDesc` of each instruction, the tables that they point into, and their owner."""

from typing import Final, final

from targetsmith.export.llvm.formats import Strings, each, in_namespace, in_rows, section
from targetsmith.export.llvm.instruction_set import (
    Instruction,
    InstructionSet,
    class_of,
    operand_type,
)
from targetsmith.export.llvm.instructions.flags import InferredFlags
from targetsmith.export.llvm.instructions.scheduling import Schedule
from targetsmith.export.llvm.names import qualified_name
from targetsmith.tablegen.record import Record
from targetsmith.target.model import NONE

_OPERAND_FLAGS: Final = {
    "PredicateOp": "Predicate",
    "OptionalDefOperand": "OptionalDef",
    "BranchTargetOperand": "BranchTarget",
}
_WITH_TABLE: Final = "defined(GET_INSTRINFO_MC_DESC) || defined(GET_INSTRINFO_CTOR_DTOR)"


@final
class _Pool:
    """Rows in one array, where equal rows are stored once."""

    def __init__(self) -> None:
        self._offsets: dict[str, int] = {}
        self.size = 0

    def add(self, items: list[str]) -> int:
        row = each(items, ",", " ")
        if row not in self._offsets:
            self._offsets[row] = self.size
            self.size += len(items)
        return self._offsets[row]

    def text(self) -> str:
        return "".join([f"    /* {at} */{row}\n" for row, at in self._offsets.items()])


@final
class Descriptors:
    def __init__(
        self, instructions: InstructionSet, flags: InferredFlags, schedule: Schedule
    ) -> None:
        self._instructions = instructions
        self._target = instructions.target.name
        self._operands = _Pool()
        self._registers = _Pool()
        self._kinds: dict[Record, list[str]] = {}
        self._rows = [
            self._row(one, flags.names(one), schedule.class_of[one.record].number)
            for one in instructions.all
        ]
        self._deprecations = _deprecations(instructions)

    def tables(self, long_strings: bool) -> str:
        target, count = self._target, len(self._rows)
        names = Strings([one.name for one in self._instructions.all])
        offsets = [f"{names.offset(one.name)}U" for one in self._instructions.all]
        layout = f"""
struct {target}InstrTable {{
  MCInstrDesc Insts[{count}];
  static_assert(alignof(MCInstrDesc) >= alignof(MCOperandInfo), \
"Unwanted padding between Insts and OperandInfo");
  MCOperandInfo OperandInfo[{self._operands.size}];
  static_assert(alignof(MCOperandInfo) >= alignof(MCPhysReg), \
"Unwanted padding between OperandInfo and ImplicitOps");
  MCPhysReg ImplicitOps[{max(self._registers.size, 1)}];
}};

"""
        deprecations = [
            f"extern const {kind} {name}[] = {{{in_rows(values, 8)}\n}};\n\n"
            for kind, name, values in self._deprecations
            if values
        ]
        contents = f"""
static_assert(sizeof(MCOperandInfo) % sizeof(MCPhysReg) == 0);
static constexpr unsigned {target}ImpOpBase = \
sizeof {target}InstrTable::OperandInfo / (sizeof(MCPhysReg));

extern const {target}InstrTable {target}Descs = {{
  {{
{"".join(self._rows[::-1])}  }}, {{
{self._operands.text()}  }}, {{
{self._registers.text()}  }}
}};

{names.definition(f"extern const char {target}InstrNameData", long_strings)}\
extern const unsigned {target}InstrNameIndices[] = {{{in_rows(offsets, 8)}
}};

{"".join(deprecations)}\
static inline void Init{target}MCInstrInfo(MCInstrInfo *II) {{
  II->{self._initialization()}
}}

"""
        return (
            f"#if {_WITH_TABLE}\n{in_namespace('llvm', layout)}#endif // {_WITH_TABLE}\n\n"
            + section("GET_INSTRINFO_MC_DESC", in_namespace("llvm", contents))
        )

    def header(self) -> str:
        body = f"""\
struct {self._target}GenInstrInfo : public TargetInstrInfo {{
  explicit {self._target}GenInstrInfo(unsigned CFSetupOpcode = ~0u, \
unsigned CFDestroyOpcode = ~0u, unsigned CatchRetOpcode = ~0u, unsigned ReturnOpcode = ~0u);
  ~{self._target}GenInstrInfo() override = default;

}};
"""
        return section("GET_INSTRINFO_HEADER", in_namespace("llvm", body))

    def constructor(self) -> str:
        target = self._target
        deprecations = [
            f"extern const {kind} {name}[];\n" for kind, name, used in self._deprecations if used
        ]
        body = f"""\
extern const {target}InstrTable {target}Descs;
extern const unsigned {target}InstrNameIndices[];
extern const char {target}InstrNameData[];
{"".join(deprecations)}\
{target}GenInstrInfo::{target}GenInstrInfo(unsigned CFSetupOpcode, unsigned CFDestroyOpcode, \
unsigned CatchRetOpcode, unsigned ReturnOpcode)
  : TargetInstrInfo(CFSetupOpcode, CFDestroyOpcode, CatchRetOpcode, ReturnOpcode) {{
  {self._initialization()}
}}
"""
        return section("GET_INSTRINFO_CTOR_DTOR", in_namespace("llvm", body))

    def _initialization(self) -> str:
        target = self._target
        deprecations = [name if used else "nullptr" for _, name, used in self._deprecations]
        return (
            f"InitMCInstrInfo({target}Descs.Insts, {target}InstrNameIndices, "
            f"{target}InstrNameData, {each(deprecations)}{len(self._rows)});"
        )

    def _row(self, instruction: Instruction, flags: str, scheduling_class: int) -> str:
        record, operands = instruction.record, instruction.operands
        uses, defs = record.get_records("Uses"), record.get_records("Defs")
        numbers = [
            instruction.opcode,
            len(operands.parts),
            operands.output_parts,
            record.get_int("Size"),
            scheduling_class,
            len(uses),
            len(defs),
            self._operands.add(self._operand_row(instruction)),
        ]
        implicit = self._registers.add([qualified_name(register) for register in uses + defs])
        return (
            "    { " + each(numbers, ",\t") + f"{self._target}ImpOpBase + {implicit},\t0{flags}, "
            f"{hex(record.get_int('TSFlags'))}ULL }},  "
            f"// Inst #{instruction.opcode} = {instruction.name}\n"
        )

    def _operand_row(self, instruction: Instruction) -> list[str]:
        row: list[str] = []
        for group in instruction.operands.groups:
            if group.record not in self._kinds:
                self._kinds[group.record] = [_describe(part, group.record) for part in group.parts]
            for description in self._kinds[group.record]:
                part = instruction.operands.parts[len(row)]
                constraint = "MCOI_EARLY_CLOBBER" if part.early_clobber else "0"
                if part.tied_to != NONE:
                    constraint = f"MCOI_TIED_TO({part.tied_to})"
                row.append(f"{{ {description}, {constraint} }}")
        return row


def _describe(part: Record, whole: Record) -> str:
    """An `MCOperandInfo`, but for its constraint."""
    kind = class_of(part)
    flags = [flag for name, flag in _OPERAND_FLAGS.items() if whole.is_a(name)]
    register_class = "-1"
    if kind.is_a("RegisterClass"):
        register_class = f"{qualified_name(kind)}RegClassID"
    elif kind.is_a("PointerLikeRegClass"):
        register_class = str(kind.get_int("RegClassKind"))
        flags.insert(0, "LookupPtrRegClass")
    return f"{register_class}, 0{each(flags, ')', '|(1<<MCOI::')}, {operand_type(whole)}"


def _deprecations(instructions: InstructionSet) -> list[tuple[str, str, list[str]]]:
    """The type, name and elements of the two tables. One that would say nothing is empty."""
    features = ["uint8_t(-1)"] * len(instructions.all)
    functions = ["nullptr"] * len(instructions.all)
    has_features = has_functions = False
    for instruction in instructions.all:
        record = instruction.record
        if record.has("ComplexDeprecationPredicate"):
            name = record.get_str("ComplexDeprecationPredicate")
            functions[instruction.opcode], has_functions = f"&get{name}DeprecationInfo", True
        elif record.has("DeprecatedFeatureMask"):
            name = record.value("DeprecatedFeatureMask").text()
            features[instruction.opcode], has_features = f"{instructions.namespace}::{name}", True
    target = instructions.target.name
    return [
        ("uint8_t", f"{target}InstrDeprecationFeatures", features if has_features else []),
        (
            "MCInstrInfo::ComplexDeprecationPredicate",
            f"{target}InstrComplexDeprecationInfos",
            functions if has_functions else [],
        ),
    ]
