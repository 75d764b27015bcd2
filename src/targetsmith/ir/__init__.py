"""LLVM IR: its objects, and a reader, a verifier and a printer for its text.

`reader.read_module(source)` gives a verified module. `reader.ModuleReader(source)` gives one
without function bodies, as `.module`; `.load(function)` reads and verifies one body, and
`.unload(function)` frees it.
"""
