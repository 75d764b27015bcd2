// The types of values. `Value` is the number that LLVM gives the type.

class ValueType<int size, int value> {
  int Size = size;
  int Value = value;
  string Namespace = "MVT";
  string LLVMName = NAME;
  bit isInteger = false;
  bit isFP = false;
  bit isVector = false;
  bit isScalable = false;
}

// What a label or a condition has.
def OtherVT : ValueType<0, 1> { let LLVMName = "Other"; }

foreach log2 = 0...7 in
  def "i" # !shl(1, log2) : ValueType<!shl(1, log2), !add(log2, 2)> { let isInteger = true; }

let isFP = true in {
  def bf16 : ValueType<16, 10>;
  def f16  : ValueType<16, 11>;
  def f32  : ValueType<32, 12>;
  def f64  : ValueType<64, 13>;
  def f128 : ValueType<128, 15>;
}

def Glue : ValueType<0, 229>;
def isVoid : ValueType<0, 230>;
def untyped : ValueType<8, 231> { let LLVMName = "Untyped"; }

// The integer that is as wide as an address.
def iPTR : ValueType<0, 510>;
