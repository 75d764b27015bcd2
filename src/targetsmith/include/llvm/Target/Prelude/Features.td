// Optional parts of a CPU, and what depends on them.

// -march and -mattr call it `n`. While it is on, the subtarget's field `f` has the value `v`.
class SubtargetFeature<string n, string f, string v, string d, list<SubtargetFeature> i = []> {
  string Name = n;
  string Desc = d;
  string FieldName = f;
  string Value = v;
  list<SubtargetFeature> Implies = i;
}

// A C++ condition on `Subtarget`.
class Predicate<string cond> {
  string CondString = cond;
  string PredicateName = "";
  dag AssemblerCondDag;
  bit AssemblerMatcherPredicate = false;
  bit RecomputePerFunction = false;
}

// A mixin for a Predicate: the same condition as a dag of features, all_of, any_of and not.
class AssemblerPredicate<dag cond, string name = ""> {
  string PredicateName = name;
  dag AssemblerCondDag = cond;
  bit AssemblerMatcherPredicate = true;
}
def all_of;
def any_of;

class Requires<list<Predicate> preds> {
  list<Predicate> Predicates = preds;
}

// A setting of the features, as in "+wide", under which types and sizes differ.
class HwMode<string FS, list<Predicate> Ps> {
  list<Predicate> Predicates = Ps;
  string Features = FS;
}
def DefaultMode : HwMode<"", []>;

class HwModeSelect<list<HwMode> Ms, int ObjectsLength> {
  list<HwMode> Modes = Ms;
  assert !eq(!size(Ms), ObjectsLength), "there must be one choice for each mode";
}

class ValueTypeByHwMode<list<HwMode> Ms, list<ValueType> Ts>
    : HwModeSelect<Ms, !size(Ts)>, ValueType<0, 0> {
  list<ValueType> Objects = Ts;
}
