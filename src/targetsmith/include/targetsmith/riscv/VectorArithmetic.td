// Vector instructions that compute: on integers, fixed-point numbers, floats and masks.

// What the first source is, and to which table the operation belongs.
class VSource<bits<3> funct3, DAGOperand kind, string letter> {
  bits<3> Funct3 = funct3;
  DAGOperand Kind = kind;
  string Letter = letter;
}
def OPIVV  : VSource<0b000, VR, "v">;
def OPFVV  : VSource<0b001, VR, "v">;
def OPMVV  : VSource<0b010, VR, "v">;
def OPIVI  : VSource<0b011, simm5, "i">;
def OPIVIU : VSource<0b011, uimm5, "i">;
def OPIVX  : VSource<0b100, GPR, "x">;
def OPFVF  : VSource<0b101, FPR32, "f">;
def OPMVX  : VSource<0b110, GPR, "x">;

// `selector` stands in the field of a source that the instruction does not have.
class VCompute<string opcodestr, bits<6> funct6, VSource source, dag ins, string argstr,
               DAGOperand result = VR, bit unmasked = true, bits<5> selector = 0>
    : RVInstV<{funct6, unmasked, 0b00000, selector, source.Funct3{2-0}, 0b00000, 0b1010111},
              (outs result:$vd), ins, opcodestr, "$vd" # argstr>;

// One instruction for each source, whose letter takes the place of the * in the mnemonic.
multiclass VBinary<string pattern, int funct6, list<VSource> sources,
                   string argstr = ", $vs2, $vs1$vm"> {
  foreach source = sources in {
    defvar mnemonic = !subst("*", source.Letter, pattern);
    defvar mask = !if(!lt(!find(argstr, "$vm"), 0), (ins), (ins VMaskOp:$vm));
    def NAME # VName<mnemonic>.Name
        : VCompute<mnemonic, funct6, source, !con((ins VR:$vs2, source.Kind:$vs1), mask), argstr,
                   VR, !lt(!find(argstr, "v0"), 0)>;
  }
}

// Operations with consecutive numbers. An empty name skips one.
multiclass VTable<int first, list<string> names, string suffix, list<VSource> sources,
                  string argstr = ", $vs2, $vs1$vm"> {
  foreach i = !range(names) in
    if !not(!empty(names[i])) then
      defm "" : VBinary<names[i] # suffix, !add(first, i), sources, argstr>;
}

// The same for operations on one vector, whose numbers stand in place of the first source.
multiclass VUnary<int funct6, VSource table, int first, list<string> names,
                  DAGOperand result = VR> {
  foreach i = !range(names) in
    if !not(!empty(names[i])) then
      def NAME # VName<names[i]>.Name
          : VCompute<names[i], funct6, table, (ins VR:$vs2, VMaskOp:$vm), ", $vs2$vm", result, true,
                     !add(first, i)>;
}

defvar VXI = [OPIVV, OPIVX, OPIVI];
defvar VXU = [OPIVV, OPIVX, OPIVIU];
defvar VX = [OPIVV, OPIVX];
defvar MVX = [OPMVV, OPMVX];
defvar FVF = [OPFVV, OPFVF];
defvar VWithCarry = ", $vs2, $vs1, v0";
defvar VNoMask = ", $vs2, $vs1";
defvar VAccumulating = ", $vs1, $vs2$vm";

//===--- Integers and fixed-point numbers ---------------------------------------------------===//

defm "" : VTable<0x00, ["vadd"], ".v*", VXI>;
defm "" : VTable<0x02, ["vsub", "", "vminu", "vmin", "vmaxu", "vmax"], ".v*", VX>;
defm "" : VTable<0x03, ["vrsub"], ".v*", [OPIVX, OPIVI]>;
defm "" : VTable<0x09, ["vand", "vor", "vxor"], ".v*", VXI>;
defm "" : VTable<0x10, ["vadc", "vmadc", "", "", "", "", "", "vmerge"], ".v*m", VXI, VWithCarry>;
defm "" : VTable<0x11, ["vmadc"], ".v*", VXI, VNoMask>;
defm "" : VTable<0x12, ["vsbc", "vmsbc"], ".v*m", VX, VWithCarry>;
defm "" : VTable<0x13, ["vmsbc"], ".v*", VX, VNoMask>;
defm "" : VTable<0x18, ["vmseq", "vmsne", "", "", "vmsleu", "vmsle"], ".v*", VXI>;
defm "" : VTable<0x1a, ["vmsltu", "vmslt"], ".v*", VX>;
defm "" : VTable<0x1e, ["vmsgtu", "vmsgt"], ".v*", [OPIVX, OPIVI]>;
defm "" : VTable<0x20, ["vsaddu", "vsadd"], ".v*", VXI>;
defm "" : VTable<0x22, ["vssubu", "vssub", "", "", "", "vsmul"], ".v*", VX>;
defm "" : VTable<0x25, ["vsll", "", "", "vsrl", "vsra", "vssrl", "vssra"], ".v*", VXU>;
defm "" : VTable<0x2c, ["vnsrl", "vnsra", "vnclipu", "vnclip"], ".w*", VXU>;

defm "" : VTable<0x08, ["vaaddu", "vaadd", "vasubu", "vasub"], ".v*", MVX>;
defm "" : VTable<0x20, ["vdivu", "vdiv", "vremu", "vrem", "vmulhu", "vmul", "vmulhsu", "vmulh"],
                 ".v*", MVX>;
defm "" : VTable<0x29, ["vmadd", "", "vnmsub", "", "vmacc", "", "vnmsac"], ".v*", MVX,
                 VAccumulating>;
defm "" : VTable<0x30, ["vwaddu", "vwadd", "vwsubu", "vwsub"], ".v*", MVX>;
defm "" : VTable<0x34, ["vwaddu", "vwadd", "vwsubu", "vwsub"], ".w*", MVX>;
defm "" : VTable<0x38, ["vwmulu", "", "vwmulsu", "vwmul"], ".v*", MVX>;
defm "" : VTable<0x3c, ["vwmaccu", "vwmacc", "", "vwmaccsu"], ".v*", MVX, VAccumulating>;
defm "" : VTable<0x3e, ["vwmaccus"], ".v*", [OPMVX], VAccumulating>;
defm "" : VUnary<0x12, OPMVV, 2, ["vzext.vf8", "vsext.vf8", "vzext.vf4", "vsext.vf4", "vzext.vf2",
                                  "vsext.vf2"]>;

//===--- Floats -----------------------------------------------------------------------------===//

defm "" : VTable<0x00, ["vfadd", "", "vfsub", "", "vfmin", "", "vfmax", "", "vfsgnj", "vfsgnjn",
                        "vfsgnjx"], ".v*", FVF>;
defm "" : VTable<0x17, ["vfmerge"], ".v*m", [OPFVF], VWithCarry>;
defm "" : VTable<0x18, ["vmfeq", "vmfle", "", "vmflt", "vmfne", "", "", "", "vfdiv", "", "", "",
                        "vfmul"], ".v*", FVF>;
defm "" : VTable<0x1d, ["vmfgt", "", "vmfge", "", "vfrdiv"], ".v*", [OPFVF]>;
defm "" : VTable<0x27, ["vfrsub"], ".v*", [OPFVF]>;
defm "" : VTable<0x28, ["vfmadd", "vfnmadd", "vfmsub", "vfnmsub", "vfmacc", "vfnmacc", "vfmsac",
                        "vfnmsac"], ".v*", FVF, VAccumulating>;
defm "" : VTable<0x30, ["vfwadd.v", "", "vfwsub.v", "", "vfwadd.w", "", "vfwsub.w", "", "vfwmul.v"],
                 "*", FVF>;
defm "" : VTable<0x3c, ["vfwmacc", "vfwnmacc", "vfwmsac", "vfwnmsac"], ".v*", FVF, VAccumulating>;

defvar VConversions = ["xu.f", "x.f", "f.xu", "f.x", "f.f", "rod.f.f", "rtz.xu.f", "rtz.x.f"];
defm "" : VUnary<0x12, OPFVV, 0, !foreach(c, VConversions,
                                          !if(!lt(!find(c, "f.f"), 0), "vfcvt." # c # ".v", ""))>;
defm "" : VUnary<0x12, OPFVV, 8, !foreach(c, VConversions,
                                          !if(!ne(c, "rod.f.f"), "vfwcvt." # c # ".v", ""))>;
defm "" : VUnary<0x12, OPFVV, 16, !foreach(c, VConversions, "vfncvt." # c # ".w")>;
defm "" : VUnary<0x13, OPFVV, 0, ["vfsqrt.v", "", "", "", "vfrsqrt7.v", "vfrec7.v"]>;
defm "" : VUnary<0x13, OPFVV, 16, ["vfclass.v"]>;

//===--- Reductions and masks ---------------------------------------------------------------===//

defm "" : VTable<0x00, ["vredsum", "vredand", "vredor", "vredxor", "vredminu", "vredmin",
                        "vredmaxu", "vredmax"], ".vs", [OPMVV]>;
defm "" : VTable<0x30, ["vwredsumu", "vwredsum"], ".vs", [OPIVV]>;
defm "" : VTable<0x01, ["vfredusum", "", "vfredosum", "", "vfredmin", "", "vfredmax"], ".vs",
                 [OPFVV]>;
defm "" : VTable<0x31, ["vfwredusum", "", "vfwredosum"], ".vs", [OPFVV]>;

defm "" : VTable<0x18, ["vmandn", "vmand", "vmor", "vmxor", "vmorn", "vmnand", "vmnor", "vmxnor"],
                 ".mm", [OPMVV], VNoMask>;
defm "" : VUnary<0x10, OPMVV, 16, ["vcpop.m", "vfirst.m"], GPR>;
defm "" : VUnary<0x14, OPMVV, 1, ["vmsbf.m", "vmsof.m", "vmsif.m"]>;
defm "" : VUnary<0x14, OPMVV, 16, ["viota.m"]>;
def VID_V : VCompute<"vid.v", 0x14, OPMVV, (ins VMaskOp:$vm), "$vm", VR, true, 17>;

//===--- Moves and permutations -------------------------------------------------------------===//

defm "" : VTable<0x0c, ["vrgather"], ".v*", VXU>;
defm "" : VTable<0x0e, ["vrgatherei16"], ".v*", [OPIVV]>;
defm "" : VTable<0x0e, ["vslideup", "vslidedown"], ".v*", [OPIVX, OPIVIU]>;
defm "" : VTable<0x0e, ["vslide1up", "vslide1down"], ".v*", [OPMVX]>;
defm "" : VTable<0x0e, ["vfslide1up", "vfslide1down"], ".v*", [OPFVF]>;
defm "" : VTable<0x17, ["vcompress"], ".vm", [OPMVV], VNoMask>;

class VMoveIn<string opcodestr, int funct6, VSource source>
    : VCompute<opcodestr, funct6, source, (ins source.Kind:$vs1), ", $vs1">;
foreach source = VXI in
  def VMV_V_#!toupper(source.Letter) : VMoveIn<"vmv.v." # source.Letter, 0x17, source>;
def VFMV_V_F : VMoveIn<"vfmv.v.f", 0x17, OPFVF>;
def VMV_S_X  : VMoveIn<"vmv.s.x", 0x10, OPMVX>;
def VFMV_S_F : VMoveIn<"vfmv.s.f", 0x10, OPFVF>;
def VMV_X_S  : VCompute<"vmv.x.s", 0x10, OPMVV, (ins VR:$vs2), ", $vs2", GPR>;
def VFMV_F_S : VCompute<"vfmv.f.s", 0x10, OPFVV, (ins VR:$vs2), ", $vs2", FPR32>;

let isMoveReg = true in
foreach size = [1, 2, 4, 8] in {
  defvar group = !cast<RegisterClass>(!if(!eq(size, 1), "VR", "VRM" # size));
  def "VMV" # size # "R_V" : VCompute<"vmv" # size # "r.v", 0x27, OPIVI, (ins group:$vs2), ", $vs2",
                                      group, true, !sub(size, 1)>;
}

//===--- Other spellings --------------------------------------------------------------------===//

class VAlias<string mnemonic, Instruction meaning, dag second>
    : InstAlias<mnemonic # " $vd, $vs$vm", !con((meaning VR:$vd, VR:$vs), !setdagop(second, meaning),
                                                (meaning VMaskOp:$vm))>;
def : VAlias<"vneg.v", VRSUB_VX, (ins X0)>;
def : VAlias<"vnot.v", VXOR_VI, (ins -1)>;
def : VAlias<"vwcvt.x.x.v", VWADD_VX, (ins X0)>;
def : VAlias<"vwcvtu.x.x.v", VWADDU_VX, (ins X0)>;
def : VAlias<"vncvt.x.x.w", VNSRL_WX, (ins X0)>;
def : VAlias<"vfneg.v", VFSGNJN_VV, (ins VR:$vs)>;
def : VAlias<"vfabs.v", VFSGNJX_VV, (ins VR:$vs)>;

def : InstAlias<"vmmv.m $vd, $vs", (VMAND_MM VR:$vd, VR:$vs, VR:$vs)>;
def : InstAlias<"vmnot.m $vd, $vs", (VMNAND_MM VR:$vd, VR:$vs, VR:$vs)>;
def : InstAlias<"vmclr.m $vd", (VMXOR_MM VR:$vd, VR:$vd, VR:$vd)>;
def : InstAlias<"vmset.m $vd", (VMXNOR_MM VR:$vd, VR:$vd, VR:$vd)>;

class VSwapped<string mnemonic, Instruction meaning>
    : InstAlias<mnemonic # " $vd, $a, $b$vm", (meaning VR:$vd, VR:$b, VR:$a, VMaskOp:$vm), 0>;
def : VSwapped<"vmsgt.vv", VMSLT_VV>;
def : VSwapped<"vmsgtu.vv", VMSLTU_VV>;
def : VSwapped<"vmsge.vv", VMSLE_VV>;
def : VSwapped<"vmsgeu.vv", VMSLEU_VV>;
def : VSwapped<"vmfgt.vv", VMFLT_VV>;
def : VSwapped<"vmfge.vv", VMFLE_VV>;

// Comparisons that the CPU lacks. With a constant, they are others with one less; an unsigned one
// with 0 always has the same outcome.
def simm5_plus1 : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return Imm >= -15 && Imm <= 16; }]>;
def VZero : ImmLeaf<XLenVT, [{ return Imm == 0; }]>;
def VLessOne : Computed<"Imm - 1">;

multiclass VCompareConstant<string mnemonic, Instruction meaning, list<Instruction> withZero = []> {
  def "" : Pseudo<(outs VR:$vd), (ins VR:$vs2, simm5_plus1:$imm, VMaskOp:$vm), [], mnemonic,
                  "$vd, $vs2, $imm$vm">;
  defvar pseudo = !cast<Instruction>(NAME);
  foreach same = withZero in
    def : AssemblerExpansion<(pseudo $vd, $vs2, VZero:$imm, $vm), [(same $vd, $vs2, $vs2, $vm)]>;
  def : AssemblerExpansion<(pseudo $vd, $vs2, simm5_plus1:$imm, $vm),
                           [(meaning $vd, $vs2, (VLessOne $imm), $vm)]>;
}
defm PseudoVMSLT_VI  : VCompareConstant<"vmslt.vi", VMSLE_VI>;
defm PseudoVMSGE_VI  : VCompareConstant<"vmsge.vi", VMSGT_VI>;
defm PseudoVMSLTU_VI : VCompareConstant<"vmsltu.vi", VMSLEU_VI, [VMSNE_VV]>;
defm PseudoVMSGEU_VI : VCompareConstant<"vmsgeu.vi", VMSGTU_VI, [VMSEQ_VV]>;

// With a register, they are the opposite one, inverted. Under a mask, that needs a temporary if the
// result goes to v0.
class VAtLeastForm<string mnemonic, dag outs, string result, string rest>
    : Pseudo<outs, (ins VR:$vs2, GPR:$rs1), [], mnemonic, result # ", $vs2, $rs1" # rest>;

multiclass VAtLeast<string mnemonic, Instruction less> {
  def "" : VAtLeastForm<mnemonic, (outs VR:$vd), "$vd", "">;
  def : AssemblerExpansion<(!cast<Instruction>(NAME) $vd, $vs2, $rs1),
                           [(less $vd, $vs2, $rs1, 1), (VMNAND_MM $vd, $vd, $vd)]>;
  def _M : VAtLeastForm<mnemonic, (outs VRNoV0:$vd), "$vd", ", v0.t">;
  def : AssemblerExpansion<(!cast<Instruction>(NAME # "_M") $vd, $vs2, $rs1),
                           [(less $vd, $vs2, $rs1, 0), (VMXOR_MM $vd, $vd, V0)]>;
  def _M_V0 : VAtLeastForm<mnemonic, (outs VRNoV0:$vt), "v0", ", v0.t, $vt">;
  def : AssemblerExpansion<(!cast<Instruction>(NAME # "_M_V0") $vt, $vs2, $rs1),
                           [(less $vt, $vs2, $rs1, 1), (VMANDN_MM V0, V0, $vt)]>;
  def _M_T : VAtLeastForm<mnemonic, (outs VRNoV0:$vd, VRNoV0:$vt), "$vd", ", v0.t, $vt">;
  def : AssemblerExpansion<(!cast<Instruction>(NAME # "_M_T") $vd, $vt, $vs2, $rs1),
                           [(less $vt, $vs2, $rs1, 1), (VMANDN_MM $vt, V0, $vt),
                            (VMANDN_MM $vd, $vd, V0), (VMOR_MM $vd, $vt, $vd)]>;
}
defm PseudoVMSGE_VX  : VAtLeast<"vmsge.vx", VMSLT_VX>;
defm PseudoVMSGEU_VX : VAtLeast<"vmsgeu.vx", VMSLTU_VX>;
