// Fences and atomic operations, with the psABI's mapping of orderings; and the cycle counter.

defvar Reads = 0b0010;
defvar Writes = 0b0001;
defvar Accesses = 0b0011;

// LLVM numbers the orderings acquire, release, acq_rel and seq_cst from 4 to 7.
def : Pat<(atomic_fence (XLenVT 4), (XLenVT timm)), (FENCE Reads, Accesses)>;
def : Pat<(atomic_fence (XLenVT 5), (XLenVT timm)), (FENCE Accesses, Writes)>;
def : Pat<(atomic_fence (XLenVT 6), (XLenVT timm)), (FENCE_TSO)>;
def : Pat<(atomic_fence (XLenVT 7), (XLenVT timm)), (FENCE Accesses, Accesses)>;

// One instruction until it is printed, since a spill within the loop could make it fail for ever.
class CompareAndSwap<Instruction reserve, Instruction commit>
    : Pseudo<(outs GPR:$old, GPR:$failed), (ins GPR:$address, GPR:$expected, GPR:$new), []>,
      Expansion<[(reserve $old, $address),
                 (BNE $old, $expected, 12),
                 (commit $failed, $new, $address),
                 (BNE $failed, X0, -12)]> {
  let Constraints = "@earlyclobber $old,@earlyclobber $failed";
}

multiclass AtomicPatterns<string size, list<Predicate> width> {
  // Each ordering with its suffix for an AMO, for LR and for SC. seq_cst serves for acq_rel too.
  foreach order = [["monotonic", "", "", ""], ["acquire", "_AQ", "_AQ", ""],
                   ["release", "_RL", "", "_RL"], ["seq_cst", "_AQRL", "_AQRL", "_RL"]] in {
    let Predicates = [HasStdExtZaamo] # width in
    foreach name = [["swap", "SWAP"], ["load_add", "ADD"], ["load_and", "AND"], ["load_or", "OR"],
                    ["load_xor", "XOR"], ["load_max", "MAX"], ["load_min", "MIN"],
                    ["load_umax", "MAXU"], ["load_umin", "MINU"]] in
      def : Pat<(XLenVT (WithOrdering<!cast<PatFrag>("atomic_" # name[0] # "_i" # NAME), order[0]>
                         GPR:$address, GPR:$value)),
                (!cast<Instruction>("AMO" # name[1] # "_" # size # order[1])
                 GPR:$value, GPR:$address)>;

    defvar loop = "PseudoCmpXchg" # NAME # order[1];
    let Predicates = [HasStdExtZalrsc] # width in {
      def "PseudoCmpXchg" # NAME # order[1]
          : CompareAndSwap<!cast<Instruction>("LR_" # size # order[2]),
                           !cast<Instruction>("SC_" # size # order[3])>;
      def : Pat<(XLenVT (WithOrdering<!cast<PatFrag>("atomic_cmp_swap_i" # NAME), order[0]>
                         GPR:$address, GPR:$expected, GPR:$new)),
                (!cast<Instruction>(loop) GPR:$address, GPR:$expected, GPR:$new)>;
    }
  }
}

defm "32" : AtomicPatterns<"W", []>;
defm "64" : AtomicPatterns<"D", [IsRV64]>;

//===--- Counters ---------------------------------------------------------------------------===//

let Predicates = [HasStdExtZicsr] in
def : Pat<(XLenVT (read_cycles)), (CSRRS 0xc00, (XLenVT X0))>;
let Predicates = [HasStdExtZicsr, IsRV32] in
def : Pat<(i32 (read_cycles_high)), (CSRRS 0xc80, (XLenVT X0))>;
