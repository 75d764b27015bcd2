// The A extension: Zalrsc and Zaamo.

class AtomicInst<bits<5> funct5, int ordering, bits<3> funct3, dag ins, string opcodestr>
    : RVInstRBase<funct3, OPC_AMO, (outs GPR:$rd), ins,
                  opcodestr # ["", ".rl", ".aq", ".aqrl"][ordering],
                  !if(!eq(!size(ins), 1), "$rd, $rs1", "$rd, $rs2, $rs1")> {
  let Inst{31-27} = funct5;
  let Inst{26-25} = ordering;
}

// An address that is not a multiple of the size traps. With one hart, ordering changes nothing.
multiclass Ordered<bits<5> funct5, bits<3> funct3, string opcodestr, list<dag> effects,
                   dag inputs = (ins GPR:$rs2, GPRMemZeroOffset:$rs1)> {
  def "" : AtomicInst<funct5, 0, funct3, inputs, opcodestr>,
           Semantics<[(when (and $rs1, !sub(!shl(1, funct3), 1)),
                        (raise !if(!eq(funct5, 0b00010), MisalignedLoad, MisalignedStore), $rs1))]
                     # effects>;
  defvar plain = !cast<Instruction>(NAME);
  defvar same = !con((plain $rd), !setdagop(inputs, plain));
  def _RL   : AtomicInst<funct5, 1, funct3, inputs, opcodestr>, SemanticsOf<same>;
  def _AQ   : AtomicInst<funct5, 2, funct3, inputs, opcodestr>, SemanticsOf<same>;
  def _AQRL : AtomicInst<funct5, 3, funct3, inputs, opcodestr>, SemanticsOf<same>;
}

//===--- Zalrsc. NAME is W or D. ------------------------------------------------------------===//

def IsReserved : PrivateRegister<1>;
def ReservedAddress : PrivateRegister<64>;

multiclass Reserving<bits<3> funct3, ValueType type> {
  let rs2 = 0, mayLoad = true in
  defm LR_#NAME : Ordered<0b00010, funct3, "lr." # !tolower(NAME), [
    (set $rd, (sext (type (load $rs1)))), (set IsReserved, 1), (set ReservedAddress, (zext $rs1))
  ], (ins GPRMemZeroOffset:$rs1)>;

  let mayStore = true in
  defm SC_#NAME : Ordered<0b00011, funct3, "sc." # !tolower(NAME), [
    (local $holds, (and IsReserved, (seteq ReservedAddress, (zext $rs1)))),
    (when $holds, (store (type (trunc $rs2)), $rs1)),
    (set $rd, (zext (not $holds))), (set IsReserved, 0)
  ]>;
}

let Predicates = [HasStdExtZalrsc] in defm W : Reserving<0b010, i32>;
let Predicates = [HasStdExtZalrsc, IsRV64] in defm D : Reserving<0b011, i64>;

//===--- Zaamo ------------------------------------------------------------------------------===//

class Exchange<ValueType type, dag new> {
  list<dag> Effects = [
    (local $old, (type (load $rs1))), (local $given, (type (trunc $rs2))),
    (store (type new), $rs1), (set $rd, (sext $old))
  ];
}

multiclass AMO<bits<5> funct5, string opcodestr, dag new> {
  let mayLoad = true, mayStore = true in {
    let Predicates = [HasStdExtZaamo] in
    defm _W : Ordered<funct5, 0b010, opcodestr # ".w", Exchange<i32, new>.Effects>;
    let Predicates = [HasStdExtZaamo, IsRV64] in
    defm _D : Ordered<funct5, 0b011, opcodestr # ".d", Exchange<i64, new>.Effects>;
  }
}

defm AMOSWAP : AMO<0b00001, "amoswap", (trunc $given)>;
defm AMOADD  : AMO<0b00000, "amoadd",  (add $old, $given)>;
defm AMOXOR  : AMO<0b00100, "amoxor",  (xor $old, $given)>;
defm AMOAND  : AMO<0b01100, "amoand",  (and $old, $given)>;
defm AMOOR   : AMO<0b01000, "amoor",   (or $old, $given)>;
defm AMOMIN  : AMO<0b10000, "amomin",  (smin $old, $given)>;
defm AMOMAX  : AMO<0b10100, "amomax",  (smax $old, $given)>;
defm AMOMINU : AMO<0b11000, "amominu", (umin $old, $given)>;
defm AMOMAXU : AMO<0b11100, "amomaxu", (umax $old, $given)>;
