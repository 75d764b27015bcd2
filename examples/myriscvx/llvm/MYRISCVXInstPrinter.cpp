// The part of the printer that no generator writes: how each kind of operand is spelt.

#include "MYRISCVXInstPrinter.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

#define PRINT_ALIAS_INSTR
#include "MYRISCVXGenAsmWriter.inc"

void MYRISCVXInstPrinter::printInst(const MCInst *MI, uint64_t Address, StringRef Annotation,
                                    const MCSubtargetInfo &, raw_ostream &OS) {
  if (!printAliasInstr(MI, Address, OS))
    printInstruction(MI, Address, OS);
  printAnnotation(OS, Annotation);
}

void MYRISCVXInstPrinter::printRegName(raw_ostream &OS, MCRegister Reg) {
  OS << getRegisterName(Reg);
}

void MYRISCVXInstPrinter::printOperand(const MCInst *MI, unsigned Index, raw_ostream &OS) {
  const MCOperand &Operand = MI->getOperand(Index);
  if (Operand.isReg())
    printRegName(OS, Operand.getReg());
  else if (Operand.isImm())
    OS << Operand.getImm();
  else
    MAI.printExpr(OS, *Operand.getExpr());
}

// A branch's target comes with the instruction's address. MYRISCVX prints only the distance.
void MYRISCVXInstPrinter::printOperand(const MCInst *MI, uint64_t, unsigned Index,
                                       raw_ostream &OS) {
  printOperand(MI, Index, OS);
}

// The operand `mem` has two parts: the base, and then the offset.
void MYRISCVXInstPrinter::printMemOperand(const MCInst *MI, unsigned Index, raw_ostream &OS) {
  printOperand(MI, Index + 1, OS);
  OS << '(';
  printOperand(MI, Index, OS);
  OS << ')';
}
