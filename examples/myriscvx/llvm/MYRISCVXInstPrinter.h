// Prints MYRISCVX instructions through LLVM's MC layer.

#ifndef MYRISCVX_INST_PRINTER_H
#define MYRISCVX_INST_PRINTER_H

#include "llvm/MC/MCInstPrinter.h"

#define GET_REGINFO_ENUM
#include "MYRISCVXGenRegisterInfo.inc"
#define GET_INSTRINFO_ENUM
#include "MYRISCVXGenInstrInfo.inc"

namespace llvm {

class MYRISCVXInstPrinter : public MCInstPrinter {
public:
  using MCInstPrinter::MCInstPrinter;

  void printInst(const MCInst *MI, uint64_t Address, StringRef Annotation,
                 const MCSubtargetInfo &STI, raw_ostream &OS) override;
  void printRegName(raw_ostream &OS, MCRegister Reg) override;

  // MYRISCVXGenAsmWriter.inc defines these.
  std::pair<const char *, uint64_t> getMnemonic(const MCInst &MI) const override;
  void printInstruction(const MCInst *MI, uint64_t Address, raw_ostream &OS);
  bool printAliasInstr(const MCInst *MI, uint64_t Address, raw_ostream &OS);
  void printCustomAliasOperand(const MCInst *MI, uint64_t Address, unsigned Index,
                               unsigned Method, raw_ostream &OS);
  static const char *getRegisterName(MCRegister Reg);

private:
  // It calls these: the PrintMethods of the description's operands.
  void printOperand(const MCInst *MI, unsigned Index, raw_ostream &OS);
  void printOperand(const MCInst *MI, uint64_t Address, unsigned Index, raw_ostream &OS);
  void printMemOperand(const MCInst *MI, unsigned Index, raw_ostream &OS);
};

} // namespace llvm

#endif
