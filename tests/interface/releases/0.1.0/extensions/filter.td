// An accelerator: a filter with its own weights, its own history of samples and a count of
// overflows. No pattern could say what it does, so C reaches it through builtins.
//
//   targetsmith run --stats --target=filter.td -march=rv32im_xfilter filter.c

include "targetsmith/riscv32.td"

def FeatureFilter : SubtargetFeature<"xfilter", "HasFilter", "true", "A filter of up to 16 taps">;
def HasFilter : Predicate<"Subtarget->hasFilter()">, AssemblerPredicate<(all_of FeatureFilter)>;
def : FeatureMacro<FeatureFilter, "__riscv_xfilter">;

// State that only the semantics below can see.
def Weights : PrivateArray<16, 16>;
def History : PrivateArray<16, 16>;
def Taps : PrivateRegister<32>;
def Overflows : PrivateRegister<32>;

class FilterInstruction<bits<3> funct3, dag outs, dag ins, string mnemonic, string operands>
    : RVInstR<0, funct3, OPC_CUSTOM_2, outs, ins, mnemonic, operands>, Requires<[HasFilter]> {
  let hasSideEffects = true;
}

// Reads rs2 weights from the address rs1, and forgets all samples.
let rd = 0 in
def FILTER_LOAD : FilterInstruction<0, (outs), (ins GPR:$rs1, GPR:$rs2), "filter.load", "$rs1, $rs2">,
                  Semantics<[
  (set Taps, (trunc $rs2)),
  (repeat $i, (umin $rs2, 16),
    (set (element Weights, $i), (load (add $rs1, (shl $i, 1)))),
    (set (element History, $i), 0))
]>;

// Takes a sample, and gives the weighted sum of the latest ones, cut off at 16 bits.
// All effects are parallel, so the sum reads the history from before it moves along.
let rs2 = 0 in
def FILTER_STEP : FilterInstruction<1, (outs GPR:$rd), (ins GPR:$rs1), "filter.step", "$rd, $rs1">,
                  Cycles<4>, Semantics<[
  (local $sum, (i32 0)),
  (repeat $i, (umin Taps, 16),
    (local $sample, (select (seteq $i, 0), (i16 (trunc $rs1)), (element History, (sub $i, 1)))),
    (set (element History, $i), $sample),
    (set $sum, (add $sum, (mul (sext $sample), (sext (element Weights, $i)))))),
  (local $scaled, (sra $sum, 8)),
  (local $limited, (smin (smax $scaled, -32768), 32767)),
  (when (setne $limited, $scaled), (set Overflows, (add Overflows, 1))),
  (set $rd, (sext $limited))
]>;

// Gives the count of overflows, and starts it again.
let rs1 = 0, rs2 = 0 in
def FILTER_OVERFLOWS : FilterInstruction<2, (outs GPR:$rd), (ins), "filter.overflows", "$rd">,
                       Semantics<[(set $rd, (zext Overflows)), (set Overflows, 0)]>;

def : Builtin<"__builtin_filter_load", FILTER_LOAD>;
def : Builtin<"__builtin_filter_step", FILTER_STEP>;
def : Builtin<"__builtin_filter_overflows", FILTER_OVERFLOWS>;
