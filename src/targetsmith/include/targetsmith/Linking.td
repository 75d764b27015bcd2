// What the linker and the runtime need to know of a CPU. docs/linking.md is the reference.

// A ROM or a RAM of the board, in units of its space. Code and constants go to the first region that
// is not writable; variables, the heap and the stack to the first that is.
class MemoryRegion<int start, int size> : Requires<[]> {
  int Start = start;
  int Size = size;
  bit Writable = true;
  int StackSize = !div(size, 8);
  // Only where code and data are apart.
  bit InCodeSpace = false;
}

// Bits of the ELF flags in which all objects must agree with the target. The nth name is for the
// value n of these bits.
class AgreedElfFlags<int mask, list<string> names> : Requires<[]> {
  int Mask = mask;
  list<string> Names = names;
}

// Bits of the ELF flags that a program has if any of its objects has them.
class MergedElfFlags<int mask> : Requires<[]> {
  int Mask = mask;
}

// A symbol that the linker defines, so many bytes after the start of an output section.
class LinkerSymbol<string name, string section, int offset = 0> : Requires<[]> {
  string Name = name;
  string Section = section;
  int Offset = offset;
}

// Where an object lets the linker shorten code, `long` with one of the relocations `from` becomes
// `short` with the relocation `to`, if that reaches. Relocated operands are written as 0.
class Shortening<list<Relocation> from, list<dag> long, dag short, Relocation to> : Requires<[]> {
  list<Relocation> From = from;
  list<dag> Long = long;
  dag Short = short;
  Relocation To = to;
  // What the object's ELF flags must include.
  int ElfFlags = 0;
}

// Assembly that joins the runtime, and is linked where a program needs a name that matches one of
// these. A * in a name stands for any text.
class RuntimeAssembly<list<string> names, string text> : Requires<[]> {
  list<string> Names = names;
  string Text = text;
}

// The folders below a sysroot's lib/ that hold libraries for different CPUs. In the template,
// ${abi} is the ABI, and ${arch} is the variant's ArchPrefix and then the names of some of these
// features, in this order. Of the folders that exist, the one that uses most of the CPU is taken.
class LibraryFolders<string folder, list<SubtargetFeature> features> : Requires<[]> {
  string Template = folder;
  list<SubtargetFeature> Features = features;
}
