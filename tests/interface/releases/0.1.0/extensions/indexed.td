// A new address mode: a register plus a scaled register.

include "targetsmith/riscv32.td"

// The operands are the base, the index, and how far the index is shifted.
def AddrIndexed : ComplexPattern<XLenVT, 3, "SelectAddrIndexed">;
def : AddressMode<AddrIndexed, (add GPR:$base, (shl GPR:$index, uimm2:$scale)),
                  (ops $base, $index, $scale)>;
def : AddressMode<AddrIndexed, (add GPR:$base, GPR:$index), (ops $base, $index, 0)>;

multiclass IndexedLoad<bits<3> funct3, string mnemonic, PatFrag access> {
  def "" : RVInstRBase<funct3, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, uimm2:$scale),
                       mnemonic, "$rd, (${rs1}), $rs2, $scale">,
           Semantics<[(set $rd, (access (add $rs1, (shl $rs2, $scale))))]> {
    bits<2> scale;
    let Inst{31-27} = 0;
    let Inst{26-25} = scale;
  }
  def : Pat<(XLenVT (access (AddrIndexed GPR:$rs1, GPR:$rs2, uimm2:$scale))),
            (!cast<Instruction>(NAME) $rs1, $rs2, $scale)>;
}

multiclass IndexedStore<bits<3> funct3, string mnemonic, PatFrag access> {
  def "" : RVInstRBase<funct3, OPC_CUSTOM_1, (outs), (ins GPR:$rd, GPR:$rs1, GPR:$rs2, uimm2:$scale),
                       mnemonic, "$rd, (${rs1}), $rs2, $scale">,
           Semantics<[(access $rd, (add $rs1, (shl $rs2, $scale)))]> {
    bits<2> scale;
    let Inst{31-27} = 0;
    let Inst{26-25} = scale;
  }
  def : Pat<(access GPR:$rd, (AddrIndexed GPR:$rs1, GPR:$rs2, uimm2:$scale)),
            (!cast<Instruction>(NAME) $rd, $rs1, $rs2, $scale)>;
}

defm LBUX : IndexedLoad<0b100, "lbux", zextloadi8>;
defm LWX  : IndexedLoad<0b010, "lwx", sextloadi32>;
defm SBX  : IndexedStore<0b000, "sbx", truncstorei8>;
defm SWX  : IndexedStore<0b010, "swx", truncstorei32>;
