// Prints each register as LLVM's own iterators find it in the tables of TABLES.
#include <cstdio>
#include "llvm/MC/MCRegisterInfo.h"

#define GET_REGINFO_ENUM
#define GET_REGINFO_MC_DESC
#include TABLES

int main() {
  llvm::MCRegisterInfo info;
  llvm::INITIALIZE(&info, 0);
  for (unsigned reg = 1; reg < info.getNumRegs(); ++reg) {
    std::printf("%s %d:", info.getName(reg), info.getEncodingValue(reg));
    for (llvm::MCSubRegIndexIterator part(reg, &info); part.isValid(); ++part)
      std::printf(" %s@%u", info.getName(part.getSubReg()), part.getSubRegIndex());
    std::printf(" in");
    for (auto whole : info.superregs(reg))
      std::printf(" %s", info.getName(whole));
    std::printf(" units");
    for (auto unit : info.regunits(reg))
      std::printf(" %u", unit);
    std::printf(" classes");
    for (const auto &each : info.regclasses())
      if (each.contains(reg))
        std::printf(" %s", info.getRegClassName(&each));
    std::printf("\n");
  }
}
