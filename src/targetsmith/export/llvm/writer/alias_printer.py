"""`printAliasInstr`: the tables that `matchAliasPatterns` searches, and the code around them."""

from targetsmith.export.llvm.formats import each
from targetsmith.export.llvm.writer.alias_patterns import AliasPattern, AliasPatterns
from targetsmith.export.llvm.writer.writer import Writer


def alias_printer(writer: Writer) -> str:
    patterns = AliasPatterns(writer)
    tables = _tables(writer, patterns)
    heading = (
        f"bool {writer.printer}::printAliasInstr(const MCInst *MI, uint64_t Address, "
        f"{writer.subtarget_parameter}raw_ostream &OS) {{\n"
    )
    validator = (
        f"static bool {writer.printer}ValidateMCOperand(const MCOperand &MCOp,\n"
        "                  const MCSubtargetInfo &STI,\n"
        "                  unsigned PredicateIndex)"
    )
    body = heading + "  return false;\n}\n\n"
    if tables:
        body = heading + tables + _search(writer, patterns) + _custom_printer(writer, patterns)
        if patterns.tested_kinds:
            body = f"{validator};\n{body}{validator} {{\n{_validation(patterns)}}}\n\n"
    return (
        f"\n#ifdef PRINT_ALIAS_INSTR\n#undef PRINT_ALIAS_INSTR\n\n{body}"
        "#endif // PRINT_ALIAS_INSTR\n"
    )


def _distinct(patterns: list[AliasPattern]) -> list[AliasPattern]:
    """Of two with the same conditions, neither is printed."""
    conditions = [pattern.conditions for pattern in patterns]
    return [pattern for pattern in patterns if conditions.count(pattern.conditions) == 1]


def _tables(writer: Writer, patterns: AliasPatterns) -> str:
    opcodes: list[str] = []
    rows: list[str] = []
    conditions: list[str] = []
    offsets: dict[str, int] = {}
    row_count = condition_count = size = 0
    for instruction in writer.instructions.all:
        own = _distinct(patterns.by_instruction.get(instruction, []))
        if not own:
            continue
        opcodes.append(f"    {{{instruction.qualified_name}, {row_count}, {len(own)} }},\n")
        rows.append(f"    // {instruction.qualified_name} - {row_count}\n")
        row_count += len(own)
        for pattern in own:
            if pattern.text not in offsets:
                offsets[pattern.text] = size
                size += pattern.size + 1
            rows.append(
                f"    {{{offsets[pattern.text]}, {condition_count}, "
                f"{len(instruction.operands.parts)}, {len(pattern.conditions)} }},\n"
            )
            conditions.append(f"    // {pattern.result} - {condition_count}\n")
            conditions.append(each(pattern.conditions, "},\n", "    {AliasPatternCond::"))
            condition_count += len(pattern.conditions)
    if not opcodes:
        return ""
    strings = [f'    /* {offset} */ "{text}\\0"\n' for text, offset in offsets.items()]
    return (
        f"  static const PatternsForOpcode OpToPatterns[] = {{\n{''.join(opcodes)}  }};\n\n"
        f"  static const AliasPattern Patterns[] = {{\n{''.join(rows)}  }};\n\n"
        f"  static const AliasPatternCond Conds[] = {{\n{''.join(conditions)}  }};\n\n"
        f"  static const char AsmStrings[] =\n{''.join(strings)}  ;\n\n"
    )


def _search(writer: Writer, patterns: AliasPatterns) -> str:
    subtarget = writer.subtarget_argument
    return f"""\
#ifndef NDEBUG
  static struct SortCheck {{
    SortCheck(ArrayRef<PatternsForOpcode> OpToPatterns) {{
      assert(std::is_sorted(
                 OpToPatterns.begin(), OpToPatterns.end(),
                 [](const PatternsForOpcode &L, const PatternsForOpcode &R) {{
                   return L.Opcode < R.Opcode;
                 }}) &&
             "tablegen failed to sort opcode patterns");
    }}
  }} sortCheckVar(OpToPatterns);
#endif

  AliasMatchingData M {{
    ArrayRef(OpToPatterns),
    ArrayRef(Patterns),
    ArrayRef(Conds),
    StringRef(AsmStrings, std::size(AsmStrings)),
    {f"&{writer.printer}ValidateMCOperand" if patterns.tested_kinds else "nullptr"},
  }};
  const char *AsmString = matchAliasPatterns(MI, {"&STI" if subtarget else "nullptr"}, M);
  if (!AsmString) return false;

  unsigned I = 0;
  while (AsmString[I] != ' ' && AsmString[I] != '\\t' &&
         AsmString[I] != '$' && AsmString[I] != '\\0')
    ++I;
  OS << '\\t' << StringRef(AsmString, I);
  if (AsmString[I] != '\\0') {{
    if (AsmString[I] == ' ' || AsmString[I] == '\\t') {{
      OS << '\\t';
      ++I;
    }}
    do {{
      if (AsmString[I] == '$') {{
        ++I;
        if (AsmString[I] == (char)0xff) {{
          ++I;
          int OpIdx = AsmString[I++] - 1;
          int PrintMethodIdx = AsmString[I++] - 1;
          printCustomAliasOperand(MI, Address, OpIdx, PrintMethodIdx, {subtarget}OS);
        }} else
          printOperand(MI, unsigned(AsmString[I++]) - 1, {subtarget}OS);
      }} else {{
        OS << AsmString[I++];
      }}
    }} while (AsmString[I] != '\\0');
  }}

  return true;
}}

"""


def _custom_printer(writer: Writer, patterns: AliasPatterns) -> str:
    cases = [
        f"  case {number}:\n    {method}(MI, {'Address, ' if is_relative else ''}OpIdx, "
        f"{writer.subtarget_argument}OS);\n    break;\n"
        for number, (method, is_relative) in enumerate(patterns.print_methods.items())
    ]
    return (
        f"void {writer.printer}::printCustomAliasOperand(\n"
        "         const MCInst *MI, uint64_t Address, unsigned OpIdx,\n"
        "         unsigned PrintMethodIdx,\n"
        + ("         const MCSubtargetInfo &STI,\n" if writer.passes_subtarget else "")
        + f"         raw_ostream &OS) {{\n{_switch('PrintMethodIdx', 'PrintMethod', cases)}}}\n\n"
    )


def _validation(patterns: AliasPatterns) -> str:
    cases = [
        f"  case {number}: {{\n{kind.get_str('MCOperandPredicate')}\n    }}\n"
        for number, kind in enumerate(patterns.tested_kinds, 1)
    ]
    return _switch("PredicateIndex", "MCOperandPredicate", cases)


def _switch(index: str, field: str, cases: list[str]) -> str:
    unknown = f'  llvm_unreachable("Unknown {field} kind");\n'
    if not cases:
        return unknown
    return f"  switch ({index}) {{\n  default:\n  {unknown}    break;\n{''.join(cases)}  }}\n"
