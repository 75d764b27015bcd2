"""`TIIPredicate`s as C++ functions, of an `MCInst` and of a `MachineInstr`."""

from typing import Final, final

from targetsmith.export.llvm.formats import each, in_namespace, section
from targetsmith.export.llvm.names import qualified_name
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.target.reader.description import MAX_NESTING

_MAX_STEPS: Final = 1_000_000
_TESTS: Final = {  # of an operand
    "CheckIsRegOperand": "isReg() ",
    "CheckIsVRegOperand": "getReg().isVirtual()",
    "CheckIsImmOperand": "isImm() ",
}
_COMPARISONS: Final = {  # of an immediate: as written, and negated
    "CheckImmOperand": ("==", "!="),
    "CheckImmOperand_s": ("==", "!="),
    "CheckImmOperandLT": ("<", ">="),
    "CheckImmOperandGT": (">", "<="),
}


def target_helpers(records: Records, target: str) -> str:
    predicates = records.derived("TIIPredicate")
    names = [predicate.get_str("FunctionName") for predicate in predicates]
    declarations = each(names, "(const MachineInstr &MI);\n", "static bool ")
    return section("GET_INSTRINFO_HELPER_DECLS", f"\n{declarations}\n") + section(
        "GET_INSTRINFO_HELPERS", "\n" + _Functions(target, False).define(predicates)
    )


def mc_helpers(records: Records, target: str) -> str:
    predicates = records.derived("TIIPredicate")
    names = [predicate.get_str("FunctionName") for predicate in predicates]
    declarations = (
        "\n"
        + each(names, "(const MCInst &MI);\n", "bool ")
        + "void verifyInstructionPredicates(unsigned Opcode, const FeatureBitset &Features);\n\n"
    )
    inner = "class MCInst;\nclass FeatureBitset;\n\n" + in_namespace(f"{target}_MC", declarations)
    definitions = in_namespace(f"llvm::{target}_MC", _Functions(target, True).define(predicates))
    return (
        section("GET_INSTRINFO_MC_HELPER_DECLS", f"\n{in_namespace('llvm', inner)}\n")
        + "#ifdef GET_INSTRINFO_MC_HELPERS\n#undef GET_INSTRINFO_MC_HELPERS\n\n"
        + f"{definitions}#endif // GET_GENISTRINFO_MC_HELPERS\n\n"
    )


@final
class _Functions:
    def __init__(self, target: str, for_mc: bool) -> None:
        self._for_mc = for_mc
        self._scope = f"{target}_MC::" if for_mc else f"{target}InstrInfo::"
        self._level = 1
        """Of indentation. As in LLVM's files, it stays one deeper after each switch."""
        self._steps = 0

    def define(self, predicates: list[Record]) -> str:
        scope, kind = ("", "MCInst") if self._for_mc else (self._scope, "MachineInstr")
        return "".join(
            [
                f"bool {scope}{predicate.get_str('FunctionName')}(const {kind} &MI) {{\n"
                f"{self._indent()}{self._statement(predicate.get_record('Body'), 0)}\n}}\n\n"
                for predicate in predicates
            ]
        )

    def _indent(self) -> str:
        return "  " * self._level

    def _enter(self, record: Record, depth: int) -> None:
        self._steps += 1
        if depth > MAX_NESTING or self._steps > _MAX_STEPS:
            raise record.error(f"predicates nest over {MAX_NESTING} deep, or expand without end")

    def _statement(self, record: Record, depth: int) -> str:
        self._enter(record, depth)
        if not record.is_a("MCOpcodeSwitchStatement"):
            return f"return {self._condition(record.get_record('Pred'), False, depth + 1)};"
        text = "switch(MI.getOpcode()) {\n"
        for case in record.get_records("Cases"):
            text += each(_opcodes(case, "Opcodes"), ":\n", self._indent() + "case ")
            self._level += 1
            text += self._indent() + self._statement(case.get_record("CaseStmt"), depth + 1) + "\n"
            self._level -= 1
        text += f"{self._indent()}default:\n"
        self._level += 1
        text += self._indent() + self._statement(record.get_record("DefaultCase"), depth + 1)
        return f"{text}\n{self._indent()}}} // end of switch-stmt"

    def _condition(self, record: Record, negated: bool, depth: int) -> str:
        self._enter(record, depth)
        if record.is_a("MCTrue") or record.is_a("MCFalse"):
            return "true" if record.is_a("MCTrue") != negated else "false"
        if record.is_a("CheckNot"):
            return self._condition(record.get_record("Pred"), not negated, depth + 1)
        if record.is_a("CheckAll") or record.is_a("CheckAny"):
            return self._sequence(record, negated, depth)
        if record.is_a("TIIPredicate"):
            return f"{'!' if negated else ''}{self._scope}{record.get_str('FunctionName')}(MI)"
        if self._for_mc and (record.is_a("CheckPseudo") or record.is_a("CheckNonPortable")):
            return "false"
        if record.is_a("CheckNonPortable"):
            return f"({record.get_str('CodeBlock')})"
        if record.is_a("CheckFunctionPredicate") or record.is_a("CheckFunctionPredicateWithTII"):
            return self._call(record)
        return _operand_test(record, negated) if record.has("OpIndex") else _test(record, negated)

    def _sequence(self, record: Record, negated: bool, depth: int) -> str:
        terms = record.get_records("Predicates")
        if len(terms) == 1:
            return self._condition(terms[0], negated, depth + 1)
        self._level += 1
        line = "\n" + self._indent()
        between = line + ("&& " if record.is_a("CheckAll") else "|| ")
        text = between.join([self._condition(term, False, depth + 1) for term in terms])
        self._level -= 1
        return f"{'!' if negated else ''}({line if terms else ''}{text}\n{self._indent()})"

    def _call(self, record: Record) -> str:
        name = record.get_str("MCInstFnName" if self._for_mc else "MachineInstrFnName")
        if record.is_a("CheckFunctionPredicate"):
            return f"{name}(MI)"
        if self._for_mc:
            return f"{name}(MI, MCII)"
        return f"{record.get_str('TIIPtrName') or 'TII'}->{name}(MI)"


def _opcodes(record: Record, field: str) -> list[str]:
    return [f"{one.get_str('Namespace')}::{one.name}" for one in record.get_records(field)]


def _test(record: Record, negated: bool) -> str:
    """Of the instruction as a whole."""
    equals = "!=" if negated else "=="
    if record.is_a("CheckNumOperands"):
        return f"MI.getNumOperands() {equals} {record.get_int('NumOps')}"
    if record.is_a("CheckSameRegOperand"):
        first, second = record.get_int("FirstIndex"), record.get_int("SecondIndex")
        return f"MI.getOperand({first}).getReg() {equals} MI.getOperand({second}).getReg()"
    if not record.is_a("CheckOpcode"):
        raise record.error(f"'{record.name}' is no predicate that LLVM can write as C++")
    opcodes = _opcodes(record, "ValidOpcodes")
    if len(opcodes) == 1:
        return f"( MI.getOpcode() {equals} {opcodes[0]} )"
    return f"{'!' if negated else ''}llvm::is_contained({{{', '.join(opcodes)}}}, MI.getOpcode())"


def _operand_test(record: Record, negated: bool) -> str:
    operand = f"MI.getOperand({record.get_int('OpIndex')})"
    sign = "!" if negated else ""
    for name, test in _TESTS.items():
        if record.is_a(name):
            return f"{sign}{operand}.{test}"
    if record.is_a("CheckInvalidRegOperand"):
        return f"{'' if negated else '!'}{operand}.getReg().isValid()"
    is_register = record.is_a("CheckRegOperand") or record.is_a("CheckRegOperandSimple")
    value = f"{operand}.{'getReg' if is_register else 'getImm'}()"
    if record.get_str("FunctionMapper"):
        value = f"{record.get_str('FunctionMapper')}({value})"
    if record.is_a("CheckRegOperand"):
        return f"{value} {'!=' if negated else '=='} {qualified_name(record.get_record('Reg'))}"
    for name, (plain, opposite) in _COMPARISONS.items():
        if record.is_a(name):
            return f"{value} {opposite if negated else plain} {record.value('ImmVal').unquoted()}"
    return sign + value
