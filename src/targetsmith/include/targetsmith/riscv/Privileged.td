// One hart in machine mode: its control and status registers, its timer, and its traps.

def CSRs : ControlRegisters<64> { let Type = XLenVT; }

// SystemNames.td has these names for the assembler.
class StandardCSR<int number, string name> : ControlRegister<CSRs, number, name>;

// For a register of your own, which assembly then knows by its name.
class CSR<int number, string name>
    : StandardCSR<number, name>, OperandNames<csr_sysreg, !dag(ops, [number], [name])>;

// What this hart lacks reads as zero and ignores writes.
foreach row = [[0x180, 1], [0x302, 2], [0x306, 1], [0x30a, 1], [0x310, 1], [0x320, 32],
               [0x3a0, 80], [0x7a0, 6], [0xb03, 29], [0xb83, 29], [0xc03, 29], [0xc83, 29],
               [0xf11, 5]] in
  def : StandardCSR<row[0], ""> {
    let Count = row[1];
    let Read = (XLenVT 0);
    let Write = [];
  }

// There is no supervisor mode, but its registers hold what is written.
def SSTATUS : StandardCSR<0x100, "sstatus">;
def SEPC : StandardCSR<0x141, "sepc">;
def : StandardCSR<0x104, "sie">;
def : StandardCSR<0x105, "stvec">;
def : StandardCSR<0x140, "sscratch">;
def : StandardCSR<0x142, "scause">;
def : StandardCSR<0x143, "stval">;

//===--- Floating point ---------------------------------------------------------------------===//

def FloatFlags : PrivateRegister<5>;
def RoundingMode : PrivateRegister<3>;

class FloatCSR<int number, string name, dag place> : StandardCSR<number, name> {
  let Read = place;
  let Write = [(set place, (trunc $value))];
}

def : FloatCSR<1, "fflags", (concat FloatFlags)>;
def : FloatCSR<2, "frm", (concat RoundingMode)>;
def : FloatCSR<3, "fcsr", (concat RoundingMode, FloatFlags)>;

//===--- Counters and the timer -------------------------------------------------------------===//

// What writes have added to each count.
def CycleOffset : PrivateRegister<64>;
def RetiredOffset : PrivateRegister<64>;
def TimeOffset : PrivateRegister<64>;

defvar Cycle = (add cycle_count, CycleOffset);
defvar Retired = (add instruction_count, RetiredOffset);
defvar Time = (add cycle_count, TimeOffset);

// The bits of a count from `low` on. The instruction that writes them is not counted.
class CounterPart<int number, string name, dag count, PrivateRegister offset, int low>
    : StandardCSR<number, name> {
  let Read = (srl count, low);
  let Write = !if(!ge(number, 0xc00), []<dag>, [
    (local $change, (sub (zext $value), (i64 (zext (XLenVT (trunc (srl count, low))))))),
    (set offset, (add offset, (sub (shl $change, low), 1)))
  ]);
}

multiclass Counter<int number, string name, dag count, PrivateRegister offset> {
  def : CounterPart<number, name, count, offset, 0>;
  let Predicates = [IsRV32] in def : CounterPart<!add(number, 0x80), name # "h", count, offset, 32>;
}

defm : Counter<0xb00, "mcycle", Cycle, CycleOffset>;
defm : Counter<0xb02, "minstret", Retired, RetiredOffset>;
defm : Counter<0xc00, "cycle", Cycle, CycleOffset>;
defm : Counter<0xc01, "time", Time, TimeOffset>;
defm : Counter<0xc02, "instret", Retired, RetiredOffset>;

// The core-local interruptor, where Spike and QEMU have it. Its time goes on with each cycle.
def MSIP : MappedRegister<0x2000000, 32, "msip"> { let WriteMask = 1; }
def MTIMECMP : MappedRegister<0x2004000, 64, "mtimecmp"> { let Initial = -1; }
def MTIME : MappedRegister<0x200bff8, 64, "mtime"> {
  let Read = Time;
  let Write = [(set TimeOffset, (sub $value, cycle_count))];
}

defvar TimeLeft = (usubsat MTIMECMP, Time);

//===--- Machine mode -----------------------------------------------------------------------===//

// The line that a device drives.
def MEIP : PrivateRegister<1>;
// Until a program writes mtvec, a trap is a fault of the simulation.
def HasTrapVector : PrivateRegister<1>;

defvar HighestBit = (not (srl (XLenVT -1), 1));
defvar PendingInterrupts =
    (XLenVT (zext (concat MEIP, (of_width 3, 0), (seteq TimeLeft, 0), (of_width 3, 0),
                          (bit_at MSIP, 0), (of_width 3, 0))));

// The mode before a trap is always the machine's. The floats' state is kept, but stops nothing.
def MSTATUS : StandardCSR<0x300, "mstatus"> {
  let Read = (or (or MSTATUS, 0x1800),
                 (select (seteq (bit_range MSTATUS, 14, 13), 3), HighestBit, 0));
  let Write = [(set MSTATUS, (and $value, (select HasStdExtF, 0x6088, 0x88)))];
}

// The bit of each extension is its letter's place in the alphabet.
def : StandardCSR<0x301, "misa"> {
  let Read = (or (select IsRV64, HighestBit, (srl HighestBit, 1)),
                 (zext (concat HasStdExtV, (i8 0), HasStdExtM, (of_width 3, 0), NoStdExtE,
                               (of_width 2, 0), HasStdExtF, HasStdExtE, HasStdExtD, HasAllOfC,
                               (and HasStdExtZba, (and HasStdExtZbb, HasStdExtZbs)),
                               (and HasStdExtZaamo, HasStdExtZalrsc))));
  let Write = [];
}

def MIE : StandardCSR<0x304, "mie"> { let WriteMask = 0x888; }
def MTVEC : StandardCSR<0x305, "mtvec"> {
  let Write = [(set MTVEC, (and $value, -3)), (set HasTrapVector, 1)];
}
def MSCRATCH : StandardCSR<0x340, "mscratch">;
def MEPC : StandardCSR<0x341, "mepc"> {
  let Write = [(set MEPC, (and $value, (select HasStdExtZca, -2, -4)))];
}
def MCAUSE : StandardCSR<0x342, "mcause">;
def MTVAL : StandardCSR<0x343, "mtval">;
def MIP : StandardCSR<0x344, "mip"> {
  let Read = PendingInterrupts;
  let Write = [];
}

class EntersHandler<dag cause, dag value, dag offset = (XLenVT 0)> {
  list<dag> Effects = [
    (set MEPC, pc), (set MCAUSE, cause), (set MTVAL, value),
    (set (bit_at MSTATUS, 7), (bit_at MSTATUS, 3)), (set (bit_at MSTATUS, 3), 0),
    (set pc, (add (and MTVEC, -4), offset))
  ];
}

class MachineTrap<list<TrapCause> causes, int number, dag value = (XLenVT (trunc $value))>
    : TrapEntry<causes, (i1 HasTrapVector), EntersHandler<(XLenVT number), value>.Effects>;

// C's traps are `unimp`, which is an illegal instruction on purpose.
def Unimplemented : TrapCause<"trap">;
def : InstructionSemantics<UNIMP, [(raise Unimplemented)]>;

def : MachineTrap<[FetchFault], 1>;
def : MachineTrap<[IllegalInstruction, InvalidRounding, Unimplemented], 2,
                  (XLenVT (trunc (and $value, (select (seteq (and $value, 3), 3), -1, 0xffff))))>;
def : MachineTrap<[PlainTrap], 3, (XLenVT pc)>;
def : MachineTrap<[MisalignedLoad], 4>;
def : MachineTrap<[LoadFault], 5>;
def : MachineTrap<[MisalignedStore], 6>;
def : MachineTrap<[StoreFault], 7>;
def : MachineTrap<[HostCallTrap], 11, (XLenVT 0)>;

// With the low bit of mtvec set, each interrupt has a word of its own after the base.
class MachineInterrupt<int number, dag isPending> : InterruptEntry<
  (and (and (bit_at MSTATUS, 3), (bit_at MIE, number)), isPending),
  EntersHandler<(or HighestBit, number), (XLenVT 0),
                (select (bit_at MTVEC, 0), !mul(4, number), 0)>.Effects>;

def : MachineInterrupt<11, (i1 MEIP)>;
def : MachineInterrupt<3, (bit_at MSIP, 0)>;
def : MachineInterrupt<7, (i1 1)> { let Wait = TimeLeft; }
