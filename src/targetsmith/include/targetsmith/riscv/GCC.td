// How GCC 12's port names and orders the registers.

def : GCCPort {
  let CalleeSaved = (add CSR_ILP32D_LP64D);
  let SharedConstraints = ["f", "j", "l", "I", "J", "K", "A"];
  let OwnConstraints = ["G", "L", "S", "T", "U"];
}
def : GCCOmitted<(add), ["cr", "cf"]>;

let IsInPort = true, Units = "UNITS_PER_WORD" in {
  def : GCCClass<"SIBCALL_REGS", (add GPRTC), "j">;
  def : GCCClass<"JALR_REGS", (add GPRJALR), "l">;
  def : GCCClass<"GR_REGS", (add (sequence "X%u", 15, 10), X16, X17, X6, (sequence "X%u", 28, 31),
                                 X5, X7, X1, GPR)>;
}

def : GCCClass<"FP_REGS", (add FPR64), "f"> {
  let Condition = "TARGET_HARD_FLOAT";
  let IsInPort = true;
  let Units = "UNITS_PER_FP_REG";
  let SavedUnits = "UNITS_PER_FP_ARG";
}

// The port has no vector registers. These are the names that later releases gave them.
#ifdef RISCV_V
def : GCCClass<"VM_REGS", (add VMV0)>;
def : GCCClass<"VD_REGS", (add VRNoV0)>;
def : GCCClass<"V_REGS", (add VR)>;
def : GCCOmitted<(add VCSR)>;
#endif
