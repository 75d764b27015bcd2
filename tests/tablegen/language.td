// Every kind of statement, for comparing the back ends with llvm-tblgen's.
#define WANTED
#ifdef WANTED
def chosen;
#else
  Neither "this nor [{ this /* is read.
#endif
/* A comment /* within */ a comment. */

class Later;
class Holder<Later later> { Later Held = later; }
class Early { int Size = 1; }
class Heir : Later;
class Later : Early;
def heir : Heir;
def add;
def sub;
def sequence;
def rotl;
def interleave;
def decimate;

deftype Nibble = bits<4>;
defvar Widths = [8, 16];

class Encoded<Nibble opcode, string text = NAME # "!"> {
  field bits<12> Inst;
  bits<3> rd;
  bit flag;
  let Inst{11...8} = opcode;
  let Inst{2-0} = rd;
  let Inst{3} = flag;
  string Text = text;
  code Action = [{ return "x"; }];
  dag Operands = (add:$whole 1:$a, $b, "c");
  list<list<int>> Table = [[1, ?], []];
  assert !ne(opcode, 15), "15 is reserved";
}
class Marked { bit Mark = true; }

multiclass Forms<int base> {
  defvar next = !add(base, 1);
  def _r : Encoded<base>;
  def prefix_ # NAME : Encoded<next, text = "named">;
  foreach width = Widths in
    if !gt(width, 8) then
      def _w # width : Encoded<0b0011>;
    else
      def : Early { let Size = width; }
}
multiclass Simple<int base> { def _s : Encoded<base>; }
multiclass More<int base> : Simple<base> {
  let Text = "inner" in defm _x : Simple<!mul(base, 2)>, Marked;
}

defset list<Encoded> Everything = {
  let flag = 1, Inst<7-6> = 0b10 in defm A : More<2>;
  defm : Simple<3>;
}
defm B : Forms<1>;
def Summary { int Count = !size(Everything); list<string> Texts = !foreach(e, Everything, e.Text); }
def Itself : Early { Early Me = Itself; bit Found = !exists<Early>("Itself"); }
def 2nd : Early { let Size = -16; }

class Named<string name> { string Name = name; }
class Parent { string First = Named<NAME>.Name; }
class Child : Parent {
  string Second = Named<NAME>.Name;
}
def child : Child;

foreach n = {0-2, 10} in def R # n : Early;
class Set<dag elements> { dag Elements = elements; }
def Low : Set<(sequence "R%u", 0, 2)>;
def Mixed : Set<(interleave (rotl Low, 1), (sub (add R10, Low), R0), (decimate Low, 2))>;

// In its own default, the name of a template argument is still the record of that name.
def shadowed;
class Shadows<dag shadowed = (shadowed 1)> { dag Kept = shadowed; }
def UsesShadowed : Shadows;
