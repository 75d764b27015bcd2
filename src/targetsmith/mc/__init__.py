"""Machine code: print, parse, encode, decode, stream, write ELF and link.

streamer          Streamer, the interface
assembly_streamer AssemblyStreamer(target, show_encoding=False)
object_streamer   ObjectStreamer(target, path=""), with finish_object() -> ObjectFile
assembler         assemble(source: Source, target, streamer) -> None; the caller finishes
objects           ObjectFile (defined_names, undefined_names), freeze_object and thaw_object for
                  caches, and load_program(executable: ObjectFile) -> Program
elf_writer        write_elf(file: ObjectFile, target) -> bytes, for objects and executables
elf_reader        read_elf(data: bytes, path: str, target) -> ObjectFile
elf               is_elf(data)
linker            link(objects: Sequence[ObjectFile], target, entry="_start") -> ObjectFile
decoder           Decoder(target).decode(data: bytes, offset: int) -> MCInstruction | None
encoder           Encoder(target).encode(instruction: MCInstruction) -> bytes, for numbers only
printer           Printer(target).text(instruction: MCInstruction) -> str, as `mnemonic\\toperands`
"""
