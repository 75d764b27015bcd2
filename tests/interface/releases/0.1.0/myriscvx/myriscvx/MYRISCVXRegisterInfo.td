// Each register is printed by its role, and may also be written by its number.

class MYRISCVXReg<int number, string name> : Register<name, ["x" # number]>, DwarfRegNum<[number]> {
  let Namespace = "MYRISCVX";
  let HWEncoding = number;
}

def ZERO : MYRISCVXReg<0, "zero"> { let isConstant = true; }
def RA   : MYRISCVXReg<1, "ra">;
def SP   : MYRISCVXReg<2, "sp">;
def GP   : MYRISCVXReg<3, "gp">;
def TP   : MYRISCVXReg<4, "tp">;

foreach i = 0...6 in def T#i : MYRISCVXReg<!add(i, !if(!lt(i, 3), 5, 25)), "t" # i>;
foreach i = 0...11 in def S#i : MYRISCVXReg<!add(i, !if(!lt(i, 2), 8, 16)), "s" # i>;
foreach i = 0...7 in def A#i : MYRISCVXReg<!add(i, 10), "a" # i>;

def GPR : RegisterClass<"MYRISCVX", [XLenVT], 32, (add (sequence "A%u", 0, 7),
                                                       (sequence "T%u", 0, 6),
                                                       (sequence "S%u", 0, 11),
                                                       RA, ZERO, SP, GP, TP)> {
  let RegInfos = RegInfoByHwMode<[DefaultMode, RV64], [RegInfo<32, 32, 32>, RegInfo<64, 64, 64>]>;
}
