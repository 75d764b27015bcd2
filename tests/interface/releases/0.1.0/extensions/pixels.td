// Instructions for pixels: three inputs, immediates, and a field that is split over the word.
// The base has no minimum, maximum or absolute value; a pattern may use them all the same.

include "targetsmith/riscv32.td"

// rd = rs3 + |rs1 - rs2|
def SAD : RVInstR4<0b00, 0b000, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, GPR:$rs3),
                   "sad", "$rd, $rs1, $rs2, $rs3">,
          Computes<(add (abs (sub GPR:$rs1, GPR:$rs2)), GPR:$rs3)>;

// rd = rs1, but at least rs2 and at most rs3
def CLAMP : RVInstR4<0b01, 0b000, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, GPR:$rs3),
                     "clamp", "$rd, $rs1, $rs2, $rs3">,
            Computes<(smin (smax GPR:$rs1, GPR:$rs2), GPR:$rs3)>;

// rd = rs1, but at least 0 and at most an immediate
def CLIP : RVInstI<0b001, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, uimm12:$imm12), "clip",
                   "$rd, $rs1, $imm12">,
           Computes<(smin (smax GPR:$rs1, 0), uimm12:$imm12)>;

// rd = (rs1 >> start) & mask. The mask's bits lie on both sides of the start's.
def FIELD : RVInstIBase<0b010, OPC_CUSTOM_0, (outs GPR:$rd),
                        (ins GPR:$rs1, uimm5:$start, uimm7:$mask), "field",
                        "$rd, $rs1, $start, $mask">,
            Computes<(and (srl GPR:$rs1, uimm5:$start), uimm7:$mask)> {
  bits<5> start;
  bits<7> mask;
  let Inst{31-28} = mask{3-0};
  let Inst{27-23} = start;
  let Inst{22-20} = mask{6-4};
}
