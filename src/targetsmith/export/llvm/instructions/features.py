"""The code that tells whether a subtarget has the features that an opcode needs."""

from targetsmith.export.llvm.formats import each, in_namespace, section, unsigned_type
from targetsmith.export.llvm.instruction_set import InstructionSet
from targetsmith.export.llvm.names import check_name
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import record_order
from targetsmith.tablegen.values import Dag, Value


def feature_verifier(instructions: InstructionSet) -> str:
    target = instructions.target.name
    namespace = f"llvm::{target}_MC"
    predicates = [
        predicate
        for predicate in instructions.records.derived_in_order("Predicate")
        if predicate.get_bool("AssemblerMatcherPredicate") and predicate.get_str("CondString")
    ]
    bits = {one: number for number, one in enumerate(sorted(predicates, key=record_order))}
    functions = _available(predicates, bits, target) + _required(instructions, bits)
    missing = """\
  FeatureBitset AvailableFeatures = computeAvailableFeatures(Features);
  FeatureBitset RequiredFeatures = computeRequiredFeatures(Opcode);
  FeatureBitset MissingFeatures =
      (AvailableFeatures & RequiredFeatures) ^
      RequiredFeatures;
"""
    checker = (
        "bool isOpcodeAvailable(unsigned Opcode, const FeatureBitset &Features) {\n"
        f"{missing}  return !MissingFeatures.any();\n}}\n"
    )
    names = each([predicate.name for predicate in bits], '",\n', '  "Feature_')
    verifier = f"""\
#ifndef NDEBUG
static const char *SubtargetFeatureNames[] = {{
{names}  nullptr
}};

#endif // NDEBUG

void verifyInstructionPredicates(
    unsigned Opcode, const FeatureBitset &Features) {{
#ifndef NDEBUG
{missing}  if (MissingFeatures.any()) {{
    std::ostringstream Msg;
    Msg << "Attempting to emit " << &{target}InstrNameData[{target}InstrNameIndices[Opcode]]
        << " instruction but the ";
    for (unsigned i = 0, e = MissingFeatures.size(); i != e; ++i)
      if (MissingFeatures.test(i))
        Msg << SubtargetFeatureNames[i] << " ";
    Msg << "predicate(s) are not met";
    report_fatal_error(Msg.str().c_str());
  }}
#endif // NDEBUG
}}
"""
    return (
        "#if (defined(ENABLE_INSTR_PREDICATE_VERIFIER) && !defined(NDEBUG)) ||\\\n"
        "    defined(GET_AVAILABLE_OPCODE_CHECKER)\n#define GET_COMPUTE_FEATURES\n#endif\n"
        + section("GET_COMPUTE_FEATURES", in_namespace(namespace, functions))
        + section("GET_AVAILABLE_OPCODE_CHECKER", in_namespace(namespace, checker))
        + section(
            "ENABLE_INSTR_PREDICATE_VERIFIER",
            "#include <sstream>\n\n" + in_namespace(namespace, verifier),
        )
    )


def _available(predicates: list[Record], bits: dict[Record, int], target: str) -> str:
    enumerators = tests = ""
    for predicate in predicates:
        check_name(predicate)
        condition = _condition(predicate.value("AssemblerCondDag"), False, target, predicate)
        enumerators += f"  Feature_{predicate.name}Bit = {bits[predicate]},\n"
        tests += f"  if ({condition})\n    Features.set(Feature_{predicate.name}Bit);\n"
    return f"""\
// Bits for subtarget features that participate in instruction matching.
enum SubtargetFeatureBits : {unsigned_type(len(bits))} {{
{enumerators}}};

inline FeatureBitset computeAvailableFeatures(const FeatureBitset &FB) {{
  FeatureBitset Features;
{tests}  return Features;
}}

"""


def _condition(value: Value, is_operand: bool, target: str, owner: Record) -> str:
    if isinstance(value, Record) and value.is_a("SubtargetFeature"):
        return f"FB[{target}::{value.name}]"
    if isinstance(value, Dag):
        operator, count = value.head.text(), len(value.items)
        if operator == "not" and count == 1:
            return "!" + _condition(value.items[0], True, target, owner)
        if operator in ("all_of", "any_of") and count:
            terms = [_condition(one, is_operand or count > 1, target, owner) for one in value.items]
            text = (" && " if operator == "all_of" else " || ").join(terms)
            return f"({text})" if is_operand and count > 1 else text
    message = "an assembler predicate is made of features, all_of, any_of and not"
    raise owner.error(message, "AssemblerCondDag")


def _required(instructions: InstructionSet, bits: dict[Record, int]) -> str:
    needs = [
        [one.name for one in instruction.record.get_records("Predicates") if one in bits]
        for instruction in instructions.all
    ]
    distinct = sorted({(len(names), tuple(names)) for names in needs})
    sets = [list(names) for count, names in distinct if count]
    index = unsigned_type(len(distinct))
    enumerators = [f"    {_set_name(names)},\n" for names in sets]
    values = [f"    {{{each(names, 'Bit, ', 'Feature_')}}},\n" for names in sets]
    rows = [
        f"    {_set_name(needs[one.opcode])}, // {one.name} = {one.opcode}\n"
        for one in instructions.all
    ]
    return f"""\
inline FeatureBitset computeRequiredFeatures(unsigned Opcode) {{
  enum : {index} {{
    CEFBS_None,
{"".join(enumerators)}  }};

  static constexpr FeatureBitset FeatureBitsets[] = {{
    {{}}, // CEFBS_None
{"".join(values)}  }};
  static constexpr {index} RequiredFeaturesRefs[] = {{
{"".join(rows)}  }};

  assert(Opcode < {len(rows)});
  return FeatureBitsets[RequiredFeaturesRefs[Opcode]];
}}

"""


def _set_name(names: list[str]) -> str:
    return "CEFBS_" + ("_".join(names) or "None")
