// Targetsmith's prelude: the part of LLVM's interface that descriptions of CPUs use.
//
// Classes, fields and records have LLVM's names, and template arguments come in LLVM's order, so a
// description reads the same with LLVM's own Target.td, which -I selects. Fields that mean nothing
// to Targetsmith are here so that a description may set them. docs/description.md is the reference.

#ifndef TARGETSMITH_PRELUDE_TD
#define TARGETSMITH_PRELUDE_TD

include "llvm/Target/Prelude/Types.td"
include "llvm/Target/Prelude/Features.td"
include "llvm/Target/Prelude/Registers.td"
include "llvm/Target/Prelude/Scheduling.td"
include "llvm/Target/Prelude/Instructions.td"
include "llvm/Target/Prelude/Conventions.td"
include "llvm/Target/Prelude/Nodes.td"
include "llvm/Target/Prelude/Patterns.td"

class Processor<string n, ProcessorItineraries pi, list<SubtargetFeature> f,
                list<SubtargetFeature> tunef = []> {
  string Name = n;
  list<SubtargetFeature> Features = f;
  list<SubtargetFeature> TuneFeatures = tunef;
  ProcessorItineraries ProcItin = pi;
  SchedMachineModel SchedModel = NoSchedModel;
}

class ProcessorModel<string n, SchedMachineModel m, list<SubtargetFeature> f,
                     list<SubtargetFeature> tunef = []> : Processor<n, NoItineraries, f, tunef> {
  let SchedModel = m;
}

class InstrInfo {
  bit guessInstructionProperties = true;
  bit isLittleEndianEncoding = false;
}

class AsmWriter {
  int Variant = 0;
  int PassSubtarget = 0;
  string AsmWriterClassName = "InstPrinter";
}

class AsmParser {
  string AsmParserClassName = "AsmParser";
  bit AllowDuplicateRegisterNames = false;
  bit HasMnemonicFirst = true;
  bit ReportMultipleNearMisses = false;
  bit ShouldEmitMatchRegisterAltName = false;
  bit ShouldEmitMatchRegisterName = true;
}

class AsmParserVariant {
  int Variant = 0;
  string Name = "";
  string BreakCharacters = "";
  string CommentDelimiter = "";
  string RegisterPrefix = "";
  string SeparatorCharacters = " \t,";
  string TokenizingCharacters = "[]*!";
}

def DefaultAsmWriter : AsmWriter;
def DefaultAsmParser : AsmParser;
def DefaultAsmParserVariant : AsmParserVariant;

class Target {
  InstrInfo InstructionSet;
  list<AsmWriter> AssemblyWriters = [DefaultAsmWriter];
  list<AsmParser> AssemblyParsers = [DefaultAsmParser];
  list<AsmParserVariant> AssemblyParserVariants = [DefaultAsmParserVariant];
  int AllowRegisterRenaming = 0;
}

#endif
