// Object files, by the psABI.

def : ObjectFormat<243> {
  let ModuleOffset = 0x800;
  let FormatName = "littleriscv";
  let DumpsWords = true;
}

let Predicates = [HasStdExtZca] in
def : ElfFlag<0x1> { let Implies = [FeatureStdExtC]; }
def : ElfFlag<0x2, ["ilp32f", "lp64f"]> { let Implies = [FeatureStdExtF]; }
def : ElfFlag<0x4, ["ilp32d", "lp64d"]> { let Implies = [FeatureStdExtD]; }
def : ElfFlag<0x8, ["ilp32e", "lp64e"]>;

def : MappingSymbols<"$x", "$d">;
def : SymbolFlagDirective<".variant_cc", 0x80>;

//===--- Attributes -------------------------------------------------------------------------===//

def : AttributeSection<".riscv.attributes", 0x70000003, "riscv", ".attribute">;

let Predicates = [NotRVE] in def : ObjectAttribute<4, "stack_align", 16>;
let Predicates = [IsRVE, IsRV32] in def : ObjectAttribute<4, "stack_align", 4>;
let Predicates = [IsRVE, IsRV64] in def : ObjectAttribute<4, "stack_align", 8>;
def : ObjectAttribute<5, "arch"> { let IsArchitecture = true; }
def : ObjectAttribute<6, "unaligned_access">;
def : ObjectAttribute<8, "priv_spec">;
def : ObjectAttribute<10, "priv_spec_minor">;
def : ObjectAttribute<12, "priv_spec_revision">;
def : ObjectAttribute<14, "atomic_abi">;
def : ObjectAttribute<16, "x3_reg_usage">;

//===--- Relocations of data ----------------------------------------------------------------===//

def R_RISCV_NONE : IgnoredRelocation<0>;
def R_RISCV_32   : DataRelocation<1, 4>;
def R_RISCV_64   : DataRelocation<2, 8>;

def DTPRel   : AddressPart<"%dtprel($)", "Imm">;
def PLTPCRel : AddressPart<"%pltpcrel($)", "Imm">;
def GOTPCRel : AddressPart<"%gotpcrel($)", "Imm">;

let Value = OfModuleOffset, Part = DTPRel in {
  def R_RISCV_TLS_DTPREL32 : DataRelocation<8, 4> { let Directive = ".dtprelword"; }
  def R_RISCV_TLS_DTPREL64 : DataRelocation<9, 8> { let Directive = ".dtpreldword"; }
}

let IsPCRelative = true in {
  def R_RISCV_32_PCREL    : DataRelocation<57, 4>;
  def R_RISCV_PLT32       : DataRelocation<59, 4> { let Part = PLTPCRel; }
  def R_RISCV_GOT32_PCREL : DataRelocation<41, 4> { let Part = GOTPCRel; let Value = OfGOTEntry; }
}

foreach n = 0...3 in {
  defvar size = !shl(1, n);
  defvar width = !mul(8, size);
  def R_RISCV_ADD#width : DataRelocation<!add(33, n), size, AddsValue>;
  def R_RISCV_SUB#width : DataRelocation<!add(37, n), size, SubtractsValue>;
  if !lt(n, 3) then def R_RISCV_SET#width : DataRelocation<!add(54, n), size, SetsValue>;
}

let Bits = 6 in {
  def R_RISCV_SUB6 : DataRelocation<52, 1, SubtractsValue>;
  def R_RISCV_SET6 : DataRelocation<53, 1, SetsValue>;
}

let IsLEB128 = true in {
  def R_RISCV_SET_ULEB128 : DataRelocation<60, 1, SetsValue>;
  def R_RISCV_SUB_ULEB128 : DataRelocation<61, 1, SubtractsValue>;
}

//===--- Relocations of instructions --------------------------------------------------------===//

def upper_part_reach : ImmLeaf<XLenVT, [{
  return !Subtarget->is64Bit() || isInt<32>(Imm + 0x800);
}]>;

class PCRelUpper<int number, SDNodeXForm part, RelocationValue value>
    : Relocation<number, AUIPC, "imm20", part> {
  let Value = value;
  let IsPCRelative = true;
  let Reach = upper_part_reach;
}

def R_RISCV_BRANCH       : Relocation<16, BEQ, "imm12">;
def R_RISCV_RVC_BRANCH   : Relocation<44, C_BEQZ, "imm">;
def R_RISCV_RVC_JUMP     : Relocation<45, C_J, "imm">;
def R_RISCV_TLS_GOT_HI20 : PCRelUpper<21, TLSIEPCRelHI20, OfThreadOffsetEntry>;
def R_RISCV_TLS_GD_HI20  : PCRelUpper<22, TLSGDPCRelHI20, OfThreadIndexEntry>;

let IsRelaxable = true in {
  def R_RISCV_JAL    : Relocation<17, JAL, "imm20">;
  def R_RISCV_LO12_I : Relocation<27, ADDI, "imm12", LO12>;
  def R_RISCV_LO12_S : Relocation<28, SB, "imm12", LO12>;

  let Reach = upper_part_reach in {
    def R_RISCV_HI20     : Relocation<26, LUI, "imm20", HI20>;
    def R_RISCV_CALL_PLT : Relocation<19, PseudoCALL, "func">;
    def R_RISCV_CALL     : Relocation<18, PseudoCALL, "func">;
  }

  def R_RISCV_GOT_HI20     : PCRelUpper<20, GOTPCRelHI20, OfGOTEntry>;
  def R_RISCV_PCREL_HI20   : PCRelUpper<23, PCRelHI20, OfAddress>;
  def R_RISCV_TLSDESC_HI20 : PCRelUpper<62, TLSDescHI20, OfThreadDescriptor>;

  let ValueFrom = [R_RISCV_PCREL_HI20, R_RISCV_GOT_HI20, R_RISCV_TLS_GOT_HI20,
                   R_RISCV_TLS_GD_HI20] in {
    def R_RISCV_PCREL_LO12_I : Relocation<24, ADDI, "imm12", PCRelLO12>;
    def R_RISCV_PCREL_LO12_S : Relocation<25, SB, "imm12", PCRelLO12>;
  }

  let ValueFrom = [R_RISCV_TLSDESC_HI20] in {
    def R_RISCV_TLSDESC_LOAD_LO12 : Relocation<63, ADDI, "imm12", TLSDescLoadLO12>;
    def R_RISCV_TLSDESC_ADD_LO12  : Relocation<64, ADDI, "imm12", TLSDescAddLO12>;
    def R_RISCV_TLSDESC_CALL      : MarkerRelocation<65, PseudoTLSDESCCall, "symbol", TLSDescCall>;
  }

  let IsThreadRelative = true in {
    def R_RISCV_TPREL_HI20   : Relocation<29, LUI, "imm20", TPRelHI20>;
    def R_RISCV_TPREL_LO12_I : Relocation<30, ADDI, "imm12", TPRelLO12>;
    def R_RISCV_TPREL_LO12_S : Relocation<31, SB, "imm12", TPRelLO12>;
    def R_RISCV_TPREL_ADD    : MarkerRelocation<32, PseudoAddTPRel, "symbol", TPRelAdd>;
  }
}

def R_RISCV_ALIGN : IgnoredRelocation<43>;
def R_RISCV_RELAX : IgnoredRelocation<51>;

def EnablesRelax : Predicate<"Subtarget->enableLinkerRelax()">;
def : LinkerRelaxation<R_RISCV_RELAX, R_RISCV_ALIGN> {
  let Predicates = [EnablesRelax];
  let SmallestPadding = 2;
}
