"""From source files to programs: the C front end, the runtime, and what the commands do.

commands   `cc` and `run` as Python calls, with their settings; `modules.compile_ir` is `llc`
inputs     a file as IR or assembly, by way of clang; constraints hides from it what it lacks
modules    reads a module of IR for a target, and compiles it
runtime    finds, compiles and caches the parts of the C library that a program reaches
linking    reads link_flags and link_scripts, and runs our linker or lld
images     cuts an executable into the contents of memories, in image_formats
templates  `new`
"""
