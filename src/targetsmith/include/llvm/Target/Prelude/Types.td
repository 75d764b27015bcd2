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

class VectorType<int count, ValueType element, int value>
    : ValueType<!mul(count, element.Size), value> {
  let isInteger = element.isInteger;
  let isFP = element.isFP;
  let isVector = true;
}

// The vectors of up to 512 bits, each twice as wide as the one before, with their numbers.
multiclass Vectors<ValueType element, list<int> values> {
  foreach i = !range(values) in {
    defvar count = !div(!shl(512, i), !shl(element.Size, !sub(!size(values), 1)));
    def "v" # count # NAME : VectorType<count, element, values[i]>;
  }
}
defm i8  : Vectors<i8,  [38, 39, 40, 41, 42]>;
defm i16 : Vectors<i16, [48, 50, 51, 52, 53]>;
defm i32 : Vectors<i32, [60, 62, 66, 71]>;
defm i64 : Vectors<i64, [81, 83, 84]>;
defm f32 : Vectors<f32, [114, 116, 120, 125]>;
defm f64 : Vectors<f64, [134, 136, 137]>;

let isScalable = true in
foreach i = 0...3 in def "nxv" # !shl(8, i) # "i8" : VectorType<!shl(8, i), i8, !add(153, i)>;

def Glue : ValueType<0, 229>;
def isVoid : ValueType<0, 230>;
def untyped : ValueType<8, 231> { let LLVMName = "Untyped"; }

// The integer that is as wide as an address.
def iPTR : ValueType<0, 510>;
