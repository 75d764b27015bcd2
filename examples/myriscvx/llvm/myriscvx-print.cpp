// Reads lines such as `LW A0 SP 8`, an instruction's record and its operands, and prints each as
// assembly. In a whole back end, the selector or the disassembler would make these MCInsts.

#include "MYRISCVXInstPrinter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/raw_ostream.h"
#include <iostream>

#define GET_REGINFO_MC_DESC
#include "MYRISCVXGenRegisterInfo.inc"
#define GET_INSTRINFO_MC_DESC
#include "MYRISCVXGenInstrInfo.inc"

using namespace llvm;

static MCInstrInfo Instructions;
static MCRegisterInfo Registers;

[[noreturn]] static void fail(const Twine &Message) {
  errs() << "error: " << Message << '\n';
  std::exit(1);
}

static unsigned readOpcode(StringRef Word) {
  for (unsigned Opcode = 0; Opcode < Instructions.getNumOpcodes(); ++Opcode)
    if (Word == Instructions.getName(Opcode))
      return Opcode;
  fail("there is no instruction '" + Word + "'");
}

static MCOperand readOperand(StringRef Word, const MCOperandInfo &Kind) {
  if (Kind.RegClass < 0) {
    int64_t Number;
    if (Word.getAsInteger(0, Number))
      fail("'" + Word + "' is no number");
    return MCOperand::createImm(Number);
  }
  const MCRegisterClass &Class = Registers.getRegClass(Kind.RegClass);
  for (MCRegister Reg : Class)
    if (Word == Registers.getName(Reg))
      return MCOperand::createReg(Reg);
  fail("'" + Word + "' is not in " + Registers.getRegClassName(&Class));
}

static MCInst readInstruction(ArrayRef<StringRef> Words) {
  MCInst Inst;
  Inst.setOpcode(readOpcode(Words[0]));
  ArrayRef<MCOperandInfo> Kinds = Instructions.get(Inst.getOpcode()).operands();
  if (Words.size() != Kinds.size() + 1)
    fail(Words[0] + " takes " + Twine(Kinds.size()) + " operands");
  for (auto [Word, Kind] : zip(Words.drop_front(), Kinds))
    Inst.addOperand(readOperand(Word, Kind));
  return Inst;
}

int main() {
  InitMYRISCVXMCInstrInfo(&Instructions);
  InitMYRISCVXMCRegisterInfo(&Registers, MYRISCVX::RA);
  MCAsmInfo Syntax;
  MYRISCVXInstPrinter Printer(Syntax, Instructions, Registers);
  // Its tables would come from llvm-tblgen's -gen-subtarget. This printer reads none of them.
  MCSubtargetInfo Subtarget(Triple(), "", "", "", {}, {}, {}, nullptr, nullptr, nullptr, nullptr,
                            nullptr, nullptr);

  for (std::string Line; std::getline(std::cin, Line);) {
    SmallVector<StringRef> Words;
    SplitString(Line, Words);
    if (Words.empty())
      continue;
    MCInst Inst = readInstruction(Words);
    if (!Printer.getMnemonic(Inst).first)
      fail(Words[0] + " has no AsmString");
    Printer.printInst(&Inst, 0, "", Subtarget, outs());
    outs() << '\n';
  }
}
