// Linking, by the psABI, and what GCC's objects and the C library need in assembly.

def : AgreedElfFlags<0x6, ["soft floats", "single-precision float registers",
                           "double-precision float registers", "quad-precision float registers"]>;
def : AgreedElfFlags<0x8, ["an ABI with 32 registers", "an ABI with 16 registers"]>;
def : MergedElfFlags<0x11>;

def : LinkerSymbol<"__global_pointer$", ".data", 0x800>;

def : LibraryFolders<"${arch}/${abi}", [FeatureStdExtI, FeatureStdExtE, FeatureStdExtM,
                                        FeatureStdExtA, FeatureStdExtF, FeatureStdExtD,
                                        FeatureStdExtC]>;

//===--- Shorter calls ----------------------------------------------------------------------===//

class ShortCall<dag jump, dag short, Relocation to>
    : Shortening<[R_RISCV_CALL_PLT, R_RISCV_CALL], [(AUIPC $base, 0), jump], short, to>;

def : ShortCall<(JALR $link, $base, 0), (JAL $link, 0), R_RISCV_JAL>;

let ElfFlags = 0x1 in {
  let Predicates = [HasStdExtZca] in
  def : ShortCall<(JALR X0, $base, 0), (C_J 0), R_RISCV_RVC_JUMP>;
  let Predicates = [HasStdExtZca, IsRV32] in
  def : ShortCall<(JALR X1, $base, 0), (C_JAL 0), R_RISCV_RVC_JUMP>;
}

//===--- Parts of the runtime ---------------------------------------------------------------===//

class WordAssembly<list<string> names, string text, int word, string letter>
    : RuntimeAssembly<names, !subst("WORD", "" # word, !subst("LOAD", "l" # letter,
                             !subst("STORE", "s" # letter, text)))>;

multiclass ForBothWidths<list<string> names, string text, list<Predicate> predicates = []> {
  def RV32 : WordAssembly<names, text, 4, "w"> { let Predicates = predicates # [IsRV32]; }
  def RV64 : WordAssembly<names, text, 8, "d"> { let Predicates = predicates # [IsRV64]; }
}

// What GCC's -msave-restore calls to push ra and n saved registers, and to pop them and return.
defvar save_and_restore = [{
  .macro each_slot access, count, frame
  \access ra, \frame - WORD(sp)
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
  .if \n < \count
  \access s\n, \frame - (\n + 2) * WORD(sp)
  .endif
  .endr
  .endm

  .macro pair count, frame
  .globl __riscv_save_\count, __riscv_restore_\count
  .section .text.save\count
__riscv_save_\count:
  addi sp, sp, -\frame
  each_slot STORE, \count, \frame
  jr t0
  .section .text.restore\count
__riscv_restore_\count:
  each_slot LOAD, \count, \frame
  addi sp, sp, \frame
  ret
  .endm
}];

defm SaveRestore : ForBothWidths<["__riscv_save_*", "__riscv_restore_*"], save_and_restore # [{
  .irp count, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
  pair \count, ((\count*WORD+WORD+15)&-16)
  .endr
}], [NotRVE]>;

defm SaveRestoreE : ForBothWidths<["__riscv_save_*", "__riscv_restore_*"], save_and_restore # [{
  .irp count, 0, 1, 2
  pair \count, (3*WORD)
  .endr
}], [IsRVE]>;

defm TLSDescriptor : ForBothWidths<["__tls_descriptor"], [{
  .globl __tls_descriptor
__tls_descriptor:
  LOAD a0, WORD(a0)
  jr t0
}]>;

let Predicates = [HasStdExtF] in
def : RuntimeAssembly<["__get_float_state", "__set_float_state"], [{
  .globl __get_float_state, __set_float_state
__get_float_state:
  frcsr a0
  ret
__set_float_state:
  fscsr a0
  ret
}]>;

// After a reset the float and vector units are off: mstatus.FS and mstatus.VS are zero.
let Predicates = [HasStdExtF] in
def : RuntimeAssembly<["__prepare_cpu"], [{
  .globl __prepare_cpu
__prepare_cpu:
  li t0, 0x2200
  csrs mstatus, t0
  fscsr zero
  ret
}]>;
