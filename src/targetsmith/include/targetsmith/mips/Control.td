// Branches and jumps, each with a delay slot; traps; and the system.

let hasDelaySlot = true, isBranch = true, isTerminator = true in {
  class Branch<bits<6> opcode, string mnemonic, PatFrag condition>
      : FormatI<opcode, (outs), (ins GPR32:$rs, GPR32:$rt, brtarget:$imm16), mnemonic,
                "$rs, $rt, $imm16"> {
    let Pattern = [(brcond (i32 (condition GPR32:$rs, GPR32:$rt)), bb:$imm16)];
  }

  class BranchOnSign<bits<6> opcode, bits<5> kind, string mnemonic, PatFrag condition>
      : FormatI<opcode, (outs), (ins GPR32:$rs, brtarget:$imm16), mnemonic, "$rs, $imm16"> {
    let Pattern = [(brcond (i32 (condition GPR32:$rs, 0)), bb:$imm16)];
    let rt = kind;
  }
}

def BEQ  : Branch<0x04, "beq", seteq>;
def BNE  : Branch<0x05, "bne", setne>;
def BLEZ : BranchOnSign<0x06, 0x00, "blez", setle>;
def BGTZ : BranchOnSign<0x07, 0x00, "bgtz", setgt>;
def BLTZ : BranchOnSign<REGIMM, 0x00, "bltz", setlt>;
def BGEZ : BranchOnSign<REGIMM, 0x01, "bgez", setge>;

defvar AfterSlot = (add next_pc, 4);
defvar InRegion = (or (and next_pc, 0xf0000000), $target);

let hasDelaySlot = true in {
  let isBranch = true, isBarrier = true, isTerminator = true in {
    def J : FormatJ<0x02, jmptarget, "j">, Semantics<[(set pc, InRegion)]> {
      let Pattern = [(br bb:$target)];
    }
    def JR : FormatR<SPECIAL, 0x08, (outs), (ins GPR32:$rs), "jr", "$rs"> {
      let Pattern = [(brind GPR32:$rs)];
      let isIndirectBranch = true;
      let rt = 0;
      let rd = 0;
    }
  }

  let isCall = true in {
    def JALR : FormatR<SPECIAL, 0x09, (outs GPR32:$rd), (ins GPR32:$rs), "jalr", "$rd, $rs">,
               Semantics<[(set $rd, AfterSlot), (set pc, $rs)]> { let rt = 0; }

    let Defs = [RA] in {
      def JAL : FormatJ<0x03, calltarget, "jal">, Semantics<[(call InRegion)]>;

      class BranchAndLink<bits<5> kind, string mnemonic, PatFrag condition>
          : FormatI<REGIMM, (outs), (ins GPR32:$rs, brtarget:$imm16), mnemonic, "$rs, $imm16">,
            Semantics<[(set RA, AfterSlot), (when (condition $rs, 0), (set pc, $imm16))]> {
        let rt = kind;
      }
    }
  }
}

def BLTZAL : BranchAndLink<0x10, "bltzal", setlt>;
def BGEZAL : BranchAndLink<0x11, "bgezal", setge>;

//===--- Calls and returns ------------------------------------------------------------------===//

let isCall = true, Defs = [RA] in
def JALRPseudo : MipsPseudo<(outs), (ins GPR32NoRA:$rs), [(call GPR32NoRA:$rs)]>,
                 PseudoInstExpansion<(JALR RA, GPR32:$rs)>;

let isReturn = true, isBarrier = true, isTerminator = true in {
  def RetRA : MipsPseudo<(outs), (ins), [(return)]>, PseudoInstExpansion<(JR RA)>;

  let isCall = true in {
    def TAILCALL : MipsPseudo<(outs), (ins calltarget:$target), []>,
                   PseudoInstExpansion<(J jmptarget:$target)>;
    def TAILCALLREG : MipsPseudo<(outs), (ins GPR32TC:$rs), [(tail_call GPR32TC:$rs)]>,
                      PseudoInstExpansion<(JR GPR32:$rs)>;
  }
}

def : Pat<(call tglobaladdr:$target), (JAL tglobaladdr:$target)>;
def : Pat<(tail_call tglobaladdr:$target), (TAILCALL tglobaladdr:$target)>;

//===--- Traps. The codes are for a handler to read. ----------------------------------------===//

let hasSideEffects = true in {
  class TrapIf<bits<6> funct, string mnemonic, PatFrag condition>
      : FormatR<SPECIAL, funct, (outs), (ins GPR32:$rs, GPR32:$rt, uimm10:$cause), mnemonic,
                "$rs, $rt, $cause">, Semantics<[(when (condition $rs, $rt), (trap))]> {
    bits<10> cause;
    let Inst{15-6} = cause;
  }

  class TrapIfImmediate<bits<5> kind, string mnemonic, PatFrag condition>
      : FormatI<REGIMM, (outs), (ins GPR32:$rs, simm16:$imm16), mnemonic, "$rs, $imm16">,
        Semantics<[(when (condition $rs, $imm16), (trap))]> {
    let rt = kind;
  }

  def BREAK : MipsWord<SPECIAL, (outs), (ins uimm10:$cause, uimm10:$detail), "break",
                       "$cause, $detail">, Semantics<[(trap)]> {
    bits<10> cause;
    bits<10> detail;
    let Inst{25-16} = cause;
    let Inst{15-6} = detail;
    let Inst{5-0} = 0x0d;
  }

  def SYSCALL : MipsWord<SPECIAL, (outs), (ins uimm20:$cause), "syscall", "$cause"> {
    bits<20> cause;
    let Inst{25-6} = cause;
    let Inst{5-0} = 0x0c;
  }
}

def TGE  : TrapIf<0x30, "tge", setge>;
def TGEU : TrapIf<0x31, "tgeu", setuge>;
def TLT  : TrapIf<0x32, "tlt", setlt>;
def TLTU : TrapIf<0x33, "tltu", setult>;
def TEQ  : TrapIf<0x34, "teq", seteq>;
def TNE  : TrapIf<0x36, "tne", setne>;

def TGEI   : TrapIfImmediate<0x08, "tgei", setge>;
def TGEIU  : TrapIfImmediate<0x09, "tgeiu", setuge>;
def TLTI   : TrapIfImmediate<0x0a, "tlti", setlt>;
def TTLTIU : TrapIfImmediate<0x0b, "tltiu", setult>;
def TEQI   : TrapIfImmediate<0x0c, "teqi", seteq>;
def TNEI   : TrapIfImmediate<0x0e, "tnei", setne>;

// Of the hardware registers, only the thread pointer is described.
def RDHWR : FormatR<SPECIAL3, 0x3b, (outs GPR32:$rt), (ins HWRegs:$rd), "rdhwr", "$rt, $$29">,
            Semantics<[(set $rt, $rd)]> { let rs = 0; }

def : Nop<(SLL ZERO, ZERO, 0)>;
