// The system coprocessor. Each of its registers holds what was last written to it.

def SystemRegisters : PrivateArray<32, 256>;

defvar COP0 = 0x10;
defvar StatusRegister = (element SystemRegisters, !mul(12, 8));
defvar ExceptionPC = (element SystemRegisters, !mul(14, 8));
defvar ChosenRegister = (element SystemRegisters, (concat (of_width 5, $rd), (of_width 3, $sel)));

def uimm3 : UnsignedImmediate<i32, 3>;

class SystemMove<bits<5> kind, dag written, dag read, string mnemonic>
    : FormatR<COP0, 0, written, !con(read, (ins uimm5:$rd, uimm3:$sel)), mnemonic,
              "$rt, $$${rd}, $sel"> {
  bits<3> sel;
  let rs = kind;
  let Inst{2-0} = sel;
}

class SetsInterrupts<bit enables, string mnemonic>
    : FormatR<COP0, {enables, 0, 0, 0, 0, 0}, (outs GPR32:$rt), (ins), mnemonic, "$rt">,
      Semantics<[(set $rt, StatusRegister), (set (bit_at StatusRegister, 0), !if(enables, 1, 0))]> {
  let rs = 0x0b;
  let rd = 12;
}

class SystemOperation<bits<6> funct, string mnemonic>
    : MipsWord<COP0, (outs), (ins), mnemonic, ""> {
  let Inst{25} = 1;
  let Inst{5-0} = funct;
}

let hasSideEffects = true in {
  def MFC0 : SystemMove<0, (outs GPR32:$rt), (ins), "mfc0">, Semantics<[(set $rt, ChosenRegister)]>;
  def MTC0 : SystemMove<4, (outs), (ins GPR32:$rt), "mtc0">, Semantics<[(set ChosenRegister, $rt)]>;
  def DI : SetsInterrupts<false, "di">;
  def EI : SetsInterrupts<true, "ei">;
  def WAIT : SystemOperation<0x20, "wait">, Semantics<[]>;

  let isBarrier = true, isReturn = true, isTerminator = true in
  def ERET : SystemOperation<0x18, "eret">,
             Semantics<[(set pc, ExceptionPC), (set (bit_at StatusRegister, 1), 0)]>;
}

def : InstAlias<"mfc0 $rt, $$${rd}", (MFC0 GPR32:$rt, uimm5:$rd, 0), 0>;
def : InstAlias<"mtc0 $rt, $$${rd}", (MTC0 GPR32:$rt, uimm5:$rd, 0), 0>;
def : InstAlias<"di", (DI ZERO)>;
def : InstAlias<"ei", (EI ZERO)>;
