// Calling conventions: for each value, the actions are tried in order until one places it.

class CCAction;

class CallingConv<list<CCAction> actions> {
  list<CCAction> Actions = actions;
  bit Custom = false;
  bit Entry = false;
}

class CCDelegateTo<CallingConv cc> : CCAction { CallingConv CC = cc; }
class CCCustom<string fn> : CCAction { string FuncName = fn; }

//===--- Conditions -------------------------------------------------------------------------===//

class CCPredicateAction<CCAction A> : CCAction { CCAction SubAction = A; }

class CCIfType<list<ValueType> vts, CCAction A> : CCPredicateAction<A> {
  list<ValueType> VTs = vts;
}
class CCIf<string predicate, CCAction A> : CCPredicateAction<A> { string Predicate = predicate; }

class CCIfByVal<CCAction A> : CCIf<"ArgFlags.isByVal()", A>;
class CCIfInReg<CCAction A> : CCIf<"ArgFlags.isInReg()", A>;
class CCIfNest<CCAction A> : CCIf<"ArgFlags.isNest()", A>;
class CCIfPtr<CCAction A> : CCIf<"ArgFlags.isPointer()", A>;
class CCIfSplit<CCAction A> : CCIf<"ArgFlags.isSplit()", A>;
class CCIfSRet<CCAction A> : CCIf<"ArgFlags.isSRet()", A>;
class CCIfVarArg<CCAction A> : CCIf<"State.isVarArg()", A>;
class CCIfNotVarArg<CCAction A> : CCIf<"!State.isVarArg()", A>;

//===--- Changes to the value ---------------------------------------------------------------===//

class CCPromoteToType<ValueType destTy> : CCAction { ValueType DestTy = destTy; }
class CCPromoteToUpperBitsInType<ValueType destTy> : CCAction { ValueType DestTy = destTy; }
class CCBitConvertToType<ValueType destTy> : CCAction { ValueType DestTy = destTy; }
class CCPassIndirect<ValueType destTy> : CCAction { ValueType DestTy = destTy; }

//===--- Places. Sizes and alignments are in bytes, and 0 means the value's own. ------------===//

class CCAssignToReg<list<Register> regList> : CCAction { list<Register> RegList = regList; }

// Taking the nth register also uses up the nth shadow.
class CCAssignToRegWithShadow<list<Register> regList, list<Register> shadowList> : CCAction {
  list<Register> RegList = regList;
  list<Register> ShadowRegList = shadowList;
}

class CCAssignToStack<int size, int align> : CCAction {
  int Align = align;
  int Size = size;
}

class CCAssignToStackWithShadow<int size, int align, list<Register> shadowList> : CCAction {
  int Align = align;
  int Size = size;
  list<Register> ShadowRegList = shadowList;
}

class CCPassByVal<int size, int align> : CCAction {
  int Align = align;
  int Size = size;
}

// The registers that a function saves if it uses them, and any others that calls leave whole.
class CalleeSavedRegs<dag saves> {
  dag SaveList = saves;
  dag OtherPreserved;
}
