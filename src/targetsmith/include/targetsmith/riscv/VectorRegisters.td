// The vector registers, their groups, and how inline assembly names them.

// A register has vscale times 64 bits.
let Namespace = "RISCV" in
foreach size = [1, 2, 4] in
  foreach n = 0...1 in
    def "sub_vrm" # size # "_" # n : SubRegIndex<!mul(size, 64), !mul(size, 64, n)>;

// These come after the other registers, whose numbers are then the same with and without them.
let PositionOrder = 1 in {
  foreach n = 0...31 in def V#n : RISCVReg<n, "v" # n>, DwarfRegNum<[!add(96, n)]>;

  // A group is written as its first register.
  foreach size = [2, 4, 8] in {
    defvar half = !div(size, 2);
    foreach n = !range(0, 32, size) in
      def "V" # n # "M" # size : RISCVReg<n, "v" # n> {
        let SubRegs = !foreach(first, [n, !add(n, half)],
                               !cast<Register>("V" # first # !if(!eq(half, 1), "", "M" # half)));
        let SubRegIndices = !foreach(i, [0, 1], !cast<SubRegIndex>("sub_vrm" # half # "_" # i));
        let CoveredBySubRegs = true;
      }
  }

  def VL    : RISCVReg<0, "vl">;
  def VTYPE : RISCVReg<1, "vtype">;
  def VXRM  : RISCVReg<2, "vxrm">;
  def VXSAT : RISCVReg<3, "vxsat">;
}

let isAllocatable = false in def VCSR : GPRRegisterClass<(add VL, VTYPE, VXRM, VXSAT)>;

class VectorClass<int size, dag members>
    : RegisterClass<"RISCV", [!cast<ValueType>("nxv" # !mul(size, 8) # "i8")], 64, members> {
  let Size = !mul(size, 64);
}

// v0 comes last, since only it can be a mask.
foreach size = [1, 2, 4, 8] in {
  defvar suffix = !if(!eq(size, 1), "", "M" # size);
  defvar numbers = !range(8, 32, size) # !range(size, 8, size);
  defvar others = !dag(add, !foreach(n, numbers, !cast<Register>("V" # n # suffix)), ?);
  def "VR" # suffix : VectorClass<size, (add others, !cast<Register>("V0" # suffix))>;
  def "VR" # suffix # "NoV0" : VectorClass<size, others>;
}
def VMV0 : VectorClass<1, (add V0)>;

// The CSR vlenb has the bytes of a register, which V wants to be 16 or more, and Zvl more still.
class LeastLength<int length> : VectorScale<(CSRRS GPR:$scale, 0xc22, X0), 8, !div(length, 64)>;
def : LeastLength<128>;
foreach n = LongerVectors in
  def : LeastLength<n> {
    let Predicates = [Predicate<"Subtarget->hasStdExtZvl" # n # "b()">];
  }

// The first mask is passed in v0, other named vectors in v8 to v23, and the rest by reference.
class CCVectorGroups<int size> : CCIfType<[!cast<ValueType>("nxv" # !mul(size, 8) # "i8")],
  CCAssignToReg<!foreach(n, !range(8, 24, size),
                         !cast<Register>("V" # n # !if(!eq(size, 1), "", "M" # size)))>>;
def CC_RISCV_Vector : CallingConv<[
  CCIf<"ArgFlags.isMask()", CCAssignToReg<[V0]>>,
  CCVectorGroups<1>, CCVectorGroups<2>, CCVectorGroups<4>, CCVectorGroups<8>
]>;
defvar VectorResults = [CCDelegateTo<CC_RISCV_Vector>]<CCAction>;
defvar VectorArguments = [
  CCIf<"!ArgFlags.isVarArg()", CCDelegateTo<CC_RISCV_Vector>>,
  CCIfType<[nxv8i8, nxv16i8, nxv32i8, nxv64i8], CCPassIndirect<XLenVT>>
]<CCAction>;

def : RegisterConstraint<"vr", [VR, VRM2, VRM4, VRM8]> { let Summary = "A vector register"; }
def : RegisterConstraint<"vd", [VRNoV0, VRM2NoV0, VRM4NoV0, VRM8NoV0]> {
  let Summary = "A vector register other than v0";
}
def : RegisterConstraint<"vm", [VMV0]> { let Summary = "The mask register, v0"; }
