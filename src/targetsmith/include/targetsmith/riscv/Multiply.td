// The M extension. Zmmul is its multiplications alone.

let Predicates = [HasStdExtZmmul] in {
  def MUL   : ALU_rr<0b0000001, 0b000, "mul", true>,   OnRegisters<mul>;
  def MULH  : ALU_rr<0b0000001, 0b001, "mulh", true>,  OnRegisters<mulhs>;
  def MULHU : ALU_rr<0b0000001, 0b011, "mulhu", true>, OnRegisters<mulhu>;

  // Read as signed, a negative rs1 is smaller by 2^XLEN, and so the upper half by rs2.
  def MULHSU : ALU_rr<0b0000001, 0b010, "mulhsu">,
               Semantics<[(set $rd, (sub (mulhu $rs1, $rs2), (select (setlt $rs1, 0), $rs2, 0)))]>;
}

let Predicates = [HasStdExtM] in {
  def DIV  : ALU_rr<0b0000001, 0b100, "div">,  OnRegisters<sdiv>;
  def DIVU : ALU_rr<0b0000001, 0b101, "divu">, OnRegisters<udiv>;
  def REM  : ALU_rr<0b0000001, 0b110, "rem">,  OnRegisters<srem>;
  def REMU : ALU_rr<0b0000001, 0b111, "remu">, OnRegisters<urem>;
}

let Predicates = [HasStdExtZmmul, IsRV64] in
  def MULW : ALUW_rr<0b0000001, 0b000, "mulw", true>, OnWords<mul>;

let Predicates = [HasStdExtM, IsRV64] in {
  def DIVW  : ALUW_rr<0b0000001, 0b100, "divw">,  OnWords<sdiv>;
  def DIVUW : ALUW_rr<0b0000001, 0b101, "divuw">, OnWords<udiv>;
  def REMW  : ALUW_rr<0b0000001, 0b110, "remw">,  OnWords<srem>;
  def REMUW : ALUW_rr<0b0000001, 0b111, "remuw">, OnWords<urem>;
}
