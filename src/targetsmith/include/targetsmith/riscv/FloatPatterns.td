// The patterns of the F and D extensions. Arithmetic rounds as the frm register says.

multiclass FloatPatterns<ValueType type, RegisterClass FPR, Predicate extension,
                         Instruction loading, Instruction storing> {
  defvar a = (type FPR:$a);
  defvar b = (type FPR:$b);
  defvar c = (type FPR:$c);
  defvar address = (AddrRegImm GPR:$base, simm12:$offset);

  let Predicates = [extension] in {
    def : Pat<(type (load address)), (loading GPR:$base, simm12:$offset)>;
    def : Pat<(store a, address), (storing FPR:$a, GPR:$base, simm12:$offset)>;

    foreach name = ["add", "sub", "mul", "div"] in
      def : Pat<(!cast<SDNode>("f" # name) a, b),
                (!cast<Instruction>("F" # !toupper(name) # "_" # NAME) FPR:$a, FPR:$b)>;
    def : Pat<(fsqrt a), (!cast<Instruction>("FSQRT_" # NAME) FPR:$a)>;
    def : Pat<(fminnum a, b), (!cast<Instruction>("FMIN_" # NAME) FPR:$a, FPR:$b)>;
    def : Pat<(fmaxnum a, b), (!cast<Instruction>("FMAX_" # NAME) FPR:$a, FPR:$b)>;

    def : Pat<(fma a, b, c), (!cast<Instruction>("FMADD_" # NAME) FPR:$a, FPR:$b, FPR:$c)>;
    def : Pat<(fma a, b, (fneg c)), (!cast<Instruction>("FMSUB_" # NAME) FPR:$a, FPR:$b, FPR:$c)>;
    def : Pat<(fma (fneg a), b, c), (!cast<Instruction>("FNMSUB_" # NAME) FPR:$a, FPR:$b, FPR:$c)>;
    def : Pat<(fma (fneg a), b, (fneg c)),
              (!cast<Instruction>("FNMADD_" # NAME) FPR:$a, FPR:$b, FPR:$c)>;

    def : Pat<(fneg a), (!cast<Instruction>("FSGNJN_" # NAME) FPR:$a, FPR:$a)>;
    def : Pat<(fabs a), (!cast<Instruction>("FSGNJX_" # NAME) FPR:$a, FPR:$a)>;
    def : Pat<(fcopysign a, b), (!cast<Instruction>("FSGNJ_" # NAME) FPR:$a, FPR:$b)>;
    def : Pat<(fcopysign a, (type (fneg b))),
              (!cast<Instruction>("FSGNJN_" # NAME) FPR:$a, FPR:$b)>;

    foreach name = ["eq", "lt", "le"] in
      def : Pat<(XLenVT (!cast<PatFrag>("seto" # name) a, b)),
                (!cast<Instruction>("F" # !toupper(name) # "_" # NAME) FPR:$a, FPR:$b)>;
    def : Pat<(XLenVT (fclass a)), (!cast<Instruction>("FCLASS_" # NAME) FPR:$a)>;
  }

  // To and from a whole register, which is a word on RV32 and a long on RV64.
  foreach width = ["W", "L"] in
  let Predicates = [extension, !if(!eq(width, "W"), IsRV32, IsRV64)] in {
    defvar signed = !cast<Instruction>("FCVT_" # width # "_" # NAME);
    def : Pat<(XLenVT (fp_to_sint a)), (signed FPR:$a, FRM_RTZ)>;
    def : Pat<(XLenVT (fp_to_sint (ffloor a))), (signed FPR:$a, FRM_RDN)>;
    def : Pat<(XLenVT (fp_to_sint (fceil a))), (signed FPR:$a, FRM_RUP)>;
    def : Pat<(XLenVT (fp_to_sint (froundeven a))), (signed FPR:$a, FRM_RNE)>;
    def : Pat<(XLenVT (lround a)), (signed FPR:$a, FRM_RMM)>;
    def : Pat<(XLenVT (lrint a)), (signed FPR:$a, FRM_DYN)>;
    def : Pat<(XLenVT (fp_to_uint a)),
              (!cast<Instruction>("FCVT_" # width # "U_" # NAME) FPR:$a, FRM_RTZ)>;
    def : Pat<(type (sint_to_fp GPR:$a)),
              (!cast<Instruction>("FCVT_" # NAME # "_" # width) GPR:$a)>;
    def : Pat<(type (uint_to_fp GPR:$a)),
              (!cast<Instruction>("FCVT_" # NAME # "_" # width # "U") GPR:$a)>;
  }

  let Predicates = [extension, IsRV64] in
  foreach sign = [["s", "W"], ["u", "WU"]] in {
    def : Pat<(i64 (sext (i32 (!cast<SDNode>("fp_to_" # sign[0] # "int") a)))),
              (!cast<Instruction>("FCVT_" # sign[1] # "_" # NAME) FPR:$a, FRM_RTZ)>;
    def : Pat<(type (!cast<SDNode>(sign[0] # "int_to_fp") (i32 (trunc GPR:$a)))),
              (!cast<Instruction>("FCVT_" # NAME # "_" # sign[1]) GPR:$a)>;
  }
}

defm S : FloatPatterns<f32, FPR32, HasStdExtF, FLW, FSW>;
defm D : FloatPatterns<f64, FPR64, HasStdExtD, FLD, FSD>;

// C numbers the first four modes as frm does, but with each two exchanged.
defvar ReadFRM = (CSRRS 2, (XLenVT X0));
def : Pat<(XLenVT (read_rounding)), (XOR ReadFRM, (SLTIU ReadFRM, 4))>, Requires<[HasStdExtF]>;

let Predicates = [HasStdExtF, IsRV32] in {
  def : Pat<(i32 (bitconvert FPR32:$a)), (FMV_X_W FPR32:$a)>;
  def : Pat<(f32 (bitconvert GPR:$a)), (FMV_W_X GPR:$a)>;
}

let Predicates = [HasStdExtF, IsRV64] in {
  def : Pat<(i64 (sext (i32 (bitconvert FPR32:$a)))), (FMV_X_W FPR32:$a)>;
  def : Pat<(f32 (bitconvert (i32 (trunc GPR:$a)))), (FMV_W_X GPR:$a)>;
}

let Predicates = [HasStdExtD] in {
  def : Pat<(f32 (fpround FPR64:$a)), (FCVT_S_D FPR64:$a)>;
  def : Pat<(f64 (fpextend FPR32:$a)), (FCVT_D_S FPR32:$a)>;
}

let Predicates = [HasStdExtD, IsRV64] in {
  def : Pat<(i64 (bitconvert FPR64:$a)), (FMV_X_D FPR64:$a)>;
  def : Pat<(f64 (bitconvert GPR:$a)), (FMV_D_X GPR:$a)>;
}
