// Loads and stores.

class Access<bits<6> opcode, dag outs, dag value, string mnemonic>
    : FormatI<opcode, outs, !con(value, (ins GPR32:$rs, simm16:$imm16)), mnemonic,
              "$rt, ${imm16}(${rs})">;

let mayLoad = true in
class Load<bits<6> opcode, string mnemonic, dag kept = (ins)>
    : Access<opcode, (outs GPR32:$rt), kept, mnemonic>;

let mayStore = true in
class Store<bits<6> opcode, string mnemonic> : Access<opcode, (outs), (ins GPR32:$rt), mnemonic>;

class Loads<PatFrag op> {
  list<dag> Pattern = [(set GPR32:$rt, (op (addr GPR32:$rs, simm16:$imm16)))];
}
class Stores<PatFrag op> {
  list<dag> Pattern = [(op GPR32:$rt, (addr GPR32:$rs, simm16:$imm16))];
}

def LB  : Load<0x20, "lb">,  Loads<sextloadi8>;
def LH  : Load<0x21, "lh">,  Loads<sextloadi16>;
def LW  : Load<0x23, "lw">,  Loads<load>;
def LBu : Load<0x24, "lbu">, Loads<zextloadi8>;
def LHu : Load<0x25, "lhu">, Loads<zextloadi16>;

def SB : Store<0x28, "sb">, Stores<truncstorei8>;
def SH : Store<0x29, "sh">, Stores<truncstorei16>;
def SW : Store<0x2b, "sw">, Stores<store>;

defvar Address = (add $rs, $imm16);

//===--- The two ends of a word that is not aligned -----------------------------------------===//

let Constraints = "$old = $rt" in {
  def LWL : Load<0x22, "lwl", (ins GPR32:$old)>;
  def LWR : Load<0x26, "lwr", (ins GPR32:$old)>;
}
def SWL : Store<0x2a, "swl">;
def SWR : Store<0x2e, "swr">;

defvar WordAddress = (and Address, -4);
defvar BitsBefore = (shl (and Address, 3), 3);
defvar BitsAfter = (sub 24, BitsBefore);

// `into`, with what is left of `from` after a shift in place of those bits.
class Merged<dag into, dag from, SDNode shift, dag amount> {
  dag Value = (or (shift from, amount), (and into, (not (shift (i32 -1), amount))));
}

// Within the aligned word, so many bits are more significant than the addressed byte, and so many
// are less significant.
multiclass WordEnds<dag above, dag below> {
  defvar word = (i32 (load WordAddress));
  def : InstructionSemantics<LWL, [(set $rt, Merged<(i32 $old), word, shl, above>.Value)]>;
  def : InstructionSemantics<LWR, [(set $rt, Merged<(i32 $old), word, srl, below>.Value)]>;
  def : InstructionSemantics<SWL, [(store Merged<word, (i32 $rt), srl, above>.Value, WordAddress)]>;
  def : InstructionSemantics<SWR, [(store Merged<word, (i32 $rt), shl, below>.Value, WordAddress)]>;
}

let Predicates = [IsBE] in defm : WordEnds<BitsBefore, BitsAfter>;
let Predicates = [IsLE] in defm : WordEnds<BitsAfter, BitsBefore>;

def word_offset : Operand<i32>, ImmLeaf<i32, [{ return isInt<16>(Imm) && isInt<16>(Imm + 3); }]>;
def MostSignificant : Computed<"Subtarget->isLittle() ? Imm + 3 : Imm">;
def LeastSignificant : Computed<"Subtarget->isLittle() ? Imm : Imm + 3">;

class UnalignedAccess<dag outs, dag value, Instruction left, Instruction right>
    : MipsPseudo<outs, !con(value, (ins GPR32:$rs, word_offset:$imm)), []>,
      Expansion<[(left $rt, $rs, (MostSignificant $imm)), (right $rt, $rs, (LeastSignificant $imm))]>;

let mayLoad = true, Constraints = "@earlyclobber $rt" in
def Ulw : UnalignedAccess<(outs GPR32:$rt), (ins), LWL, LWR>;
let mayStore = true in
def Usw : UnalignedAccess<(outs), (ins GPR32:$rt), SWL, SWR>;

def : Pat<(i32 (unaligned_load GPR32:$rs)), (Ulw GPR32:$rs, 0)>;
def : Pat<(i32 (unaligned_load (add GPR32:$rs, word_offset:$imm))), (Ulw GPR32:$rs, imm:$imm)>;
def : Pat<(unaligned_store GPR32:$rt, GPR32:$rs), (Usw GPR32:$rt, GPR32:$rs, 0)>;
def : Pat<(unaligned_store GPR32:$rt, (add GPR32:$rs, word_offset:$imm)),
          (Usw GPR32:$rt, GPR32:$rs, imm:$imm)>;

//===--- Synchronization. With one thread and no caches, there is nothing to wait for. ------===//

def LinkedAddress : PrivateRegister<32>;

def LL : Load<0x30, "ll">, Semantics<[(set $rt, (load Address)), (set LinkedAddress, Address)]>;

let Constraints = "$value = $rt", mayStore = true in
def SC : Access<0x38, (outs GPR32:$rt), (ins GPR32:$value), "sc">, Semantics<[
  (when (seteq Address, LinkedAddress), (store $value, Address)),
  (set $rt, (seteq Address, LinkedAddress))
]>;

let hasSideEffects = true in {
  def PREF : Access<0x33, (outs), (ins uimm5:$rt), "pref">, Semantics<[]>;

  def SYNC : MipsWord<SPECIAL, (outs), (ins uimm5:$stype), "sync", "$stype">, Semantics<[]> {
    bits<5> stype;
    let Inst{10-6} = stype;
    let Inst{5-0} = 0x0f;
  }
}
