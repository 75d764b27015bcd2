"""From source files to programs: the C front end, the runtime, and what the commands do.

clang     runs the C front end
modules   reads a module of IR for a target, and compiles it
runtime   finds, compiles and caches the parts of the C library that a program reaches
commands  `cc` and `run` as Python calls; `modules.compile_ir` is `llc`
"""
