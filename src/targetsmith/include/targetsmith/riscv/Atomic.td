// The A extension: Zalrsc and Zaamo. With one hart, the ordering bits change nothing.

class AtomicInst<bits<5> funct5, int ordering, bits<3> funct3, dag ins, string opcodestr,
                 string argstr, list<dag> effects>
    : RVInstRBase<funct3, OPC_AMO, (outs GPR:$rd), ins,
                  opcodestr # ["", ".rl", ".aq", ".aqrl"][ordering], argstr>,
      Semantics<effects> {
  let Inst{31-27} = funct5;
  let Inst{26-25} = ordering;
  let mayLoad = true;
  let mayStore = true;
}

// An address that is not a multiple of the size traps.
class Aligned<bits<3> funct3, list<dag> effects> {
  list<dag> Effects = [(when (and $rs1, !sub(!shl(1, funct3), 1)), (trap))] # effects;
}

def IsReserved : PrivateRegister<1>;
def ReservedAddress : PrivateRegister<64>;

defvar Orderings = ["", "_RL", "_AQ", "_AQRL"];

multiclass Reserving<bits<3> funct3, string size, ValueType type> {
  foreach ordering = 0...3 in {
    defvar suffix = Orderings[ordering];
    let rs2 = 0, mayStore = false in
    def LR_#NAME#suffix
        : AtomicInst<0b00010, ordering, funct3, (ins GPRMemZeroOffset:$rs1), "lr." # size,
                     "$rd, $rs1", Aligned<funct3, [
      (set $rd, (sext (type (load $rs1)))), (set IsReserved, 1), (set ReservedAddress, (zext $rs1))
    ]>.Effects>;

    let mayLoad = false in
    def SC_#NAME#suffix
        : AtomicInst<0b00011, ordering, funct3, (ins GPR:$rs2, GPRMemZeroOffset:$rs1), "sc." # size,
                     "$rd, $rs2, $rs1", Aligned<funct3, [
      (local $holds, (and IsReserved, (seteq ReservedAddress, (zext $rs1)))),
      (when $holds, (store (type (trunc $rs2)), $rs1)),
      (set $rd, (zext (not $holds))), (set IsReserved, 0)
    ]>.Effects>;
  }
}

multiclass Ordered<bits<5> funct5, bits<3> funct3, string opcodestr, ValueType type, dag new> {
  defvar effects = Aligned<funct3, [
    (local $old, (type (load $rs1))), (local $given, (type (trunc $rs2))),
    (store (type new), $rs1), (set $rd, (sext $old))
  ]>.Effects;
  foreach ordering = 0...3 in {
    defvar suffix = Orderings[ordering];
    def NAME#suffix
        : AtomicInst<funct5, ordering, funct3, (ins GPR:$rs2, GPRMemZeroOffset:$rs1), opcodestr,
                     "$rd, $rs2, $rs1", effects>;
  }
}

multiclass AMO<bits<5> funct5, string opcodestr, dag new> {
  let Predicates = [HasStdExtZaamo] in
  defm _W : Ordered<funct5, 0b010, opcodestr # ".w", i32, new>;
  let Predicates = [HasStdExtZaamo, IsRV64] in
  defm _D : Ordered<funct5, 0b011, opcodestr # ".d", i64, new>;
}

let Predicates = [HasStdExtZalrsc] in defm W : Reserving<0b010, "w", i32>;
let Predicates = [HasStdExtZalrsc, IsRV64] in defm D : Reserving<0b011, "d", i64>;

defm AMOSWAP : AMO<0b00001, "amoswap", (trunc $given)>;
defm AMOADD  : AMO<0b00000, "amoadd",  (add $old, $given)>;
defm AMOXOR  : AMO<0b00100, "amoxor",  (xor $old, $given)>;
defm AMOAND  : AMO<0b01100, "amoand",  (and $old, $given)>;
defm AMOOR   : AMO<0b01000, "amoor",   (or $old, $given)>;
defm AMOMIN  : AMO<0b10000, "amomin",  (smin $old, $given)>;
defm AMOMAX  : AMO<0b10100, "amomax",  (smax $old, $given)>;
defm AMOMINU : AMO<0b11000, "amominu", (umin $old, $given)>;
defm AMOMAXU : AMO<0b11100, "amomaxu", (umax $old, $given)>;
