// Vector loads and stores.

// `mode` is 0 for unit stride, 1 for unordered indices, 2 for a stride and 3 for ordered indices.
// Unit stride has several kinds.
class VAccessBits<bit isStore, int fields, int width, bits<2> mode, bits<5> kind> {
  bits<3> Count = !sub(fields, 1);
  bits<3> Width = !if(!eq(width, 8), 0, !add(!logtwo(width), 1));
  bits<32> Value = {Count, 0, mode, 1, kind, 0b00000, Width, 0b00000, 0, isStore, 0b00111};
}

class VAccess<string opcodestr, bit isStore, int fields, int width, int mode, int kind, dag more,
              string argstr, RegisterClass data = VR>
    : RVInstV<VAccessBits<isStore, fields, width, mode, kind>.Value,
              !if(isStore, (outs), (outs data:$vd)),
              !con(!if(isStore, (ins data:$vd), (ins)), (ins GPRMemZeroOffset:$vs1), more), opcodestr,
              "$vd, $vs1" # argstr> {
  let mayLoad = !not(isStore);
  let mayStore = isStore;
}

multiclass VMaskedAccess<string mnemonic, bit isStore, int fields, int width, int mode,
                         int kind = 0> {
  defvar second = !cond(!eq(mode, 0): (ins), !eq(mode, 2): (ins GPR:$vs2), true: (ins VR:$vs2));
  def NAME # VName<mnemonic>.Name
      : VAccess<mnemonic, isStore, fields, width, mode, kind, !con(second, (ins VMaskOp:$vm)),
                !if(mode, ", $vs2$vm", "$vm")>;
}

foreach width = [8, 16, 32, 64] in
  foreach fields = 1...8 in {
    defvar segment = !if(!eq(fields, 1), "", "seg" # fields);
    foreach isStore = [0, 1] in {
      defvar verb = !if(isStore, "vs", "vl");
      defm "" : VMaskedAccess<verb # segment # "e" # width # ".v", isStore, fields, width, 0>;
      defm "" : VMaskedAccess<verb # "ux" # segment # "ei" # width # ".v", isStore, fields, width, 1>;
      defm "" : VMaskedAccess<verb # "s" # segment # "e" # width # ".v", isStore, fields, width, 2>;
      defm "" : VMaskedAccess<verb # "ox" # segment # "ei" # width # ".v", isStore, fields, width, 3>;
    }
    // Only a fault in the first element traps.
    defm "" : VMaskedAccess<"vl" # segment # "e" # width # "ff.v", false, fields, width, 0, 0b10000>;
  }

def VLM_V : VAccess<"vlm.v", false, 1, 8, 0, 0b01011, (ins), "">;
def VSM_V : VAccess<"vsm.v", true, 1, 8, 0, 0b01011, (ins), "">;

// Whole registers, whatever vl and vtype are. The compiler uses no others, so it changes neither.
foreach size = [1, 2, 4, 8] in {
  defvar group = !cast<RegisterClass>(!if(!eq(size, 1), "VR", "VRM" # size));
  foreach width = [8, 16, 32, 64] in
    def "VL" # size # "RE" # width # "_V"
        : VAccess<"vl" # size # "re" # width # ".v", false, size, width, 0, 0b01000, (ins), "", group>;
  def "VS" # size # "R_V" : VAccess<"vs" # size # "r.v", true, size, 8, 0, 0b01000, (ins), "", group>;

  defvar loader = !cast<Instruction>("VL" # size # "RE8_V");
  defvar storer = !cast<Instruction>("VS" # size # "R_V");
  def : InstAlias<"vl" # size # "r.v $vd, $base", (loader group:$vd, GPRMemZeroOffset:$base)>;
  def : Pat<(load GPR:$base), (loader GPR:$base)>;
  def : Pat<(store group:$value, GPR:$base), (storer group:$value, GPR:$base)>;
}
