// acc8 with an index of 16 bits that is loaded by halves, and with moves that name a register.

include "acc8.td"

let Namespace = "Acc8" in {
  def L : Register<"l">;
  def H : Register<"h">;
  def HL : Register<"hl"> {
    let SubRegs = [L, H];
    let SubRegIndices = [low, high];
    let CoveredBySubRegs = true;
  }
}
let isAllocatable = false in {
  def Low : RegisterClass<"Acc8", [i8], 8, (add L)>;
  def High : RegisterClass<"Acc8", [i8], 8, (add H)>;
  def Pointer : RegisterClass<"Acc8", [i16], 8, (add HL)>;
}

def : Disable<[LDAx, STAx, JMPp, CALLp]>;
def LDL : Short<0x70, (outs Low:$r), (ins page:$k), "ldl\t$k", [(set $r, (load $k))]>;
def TAH : Implied<0x71, (outs High:$r), (ins Acc:$a), "tah"> { let isMoveReg = true; }
def LDAh : Short<0x72, (outs Acc:$a), (ins Pointer:$p, page:$k), "lda\t[hl+$k]",
                 [(set $a, (load (add $p, $k)))]>;
def STAh : Short<0x73, (outs), (ins Acc:$a, Pointer:$p, page:$k), "sta\t[hl+$k]",
                 [(store $a, (add $p, $k))]>;
def JMPh : Implied<0x74, (outs), (ins Pointer:$p), "jmp\thl", [(brind $p)]>;
def CALLh : Implied<0x75, (outs), (ins Pointer:$p), "call\thl", [(call $p)]>;

class Named<bits<2> opcode, dag outs, dag ins, string syntax> : Format<outs, ins, syntax, []> {
  bits<6> r;
  bits<8> Inst = {opcode, r};
  let isMoveReg = true;
}
def GET : Named<2, (outs Acc:$a), (ins Byte:$r), "get\t$r">;
def PUT : Named<3, (outs Byte:$r), (ins Acc:$a), "put\t$r">;
