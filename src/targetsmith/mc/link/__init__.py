"""The stages of the linker, which `linker` runs in this order.

archives      libraries, which give an object when a name is wanted
symbols       loads objects, and resolves each global name to one definition
headers       checks and merges the ELF flags and the build attributes
parts         an input section on its way to the output, from which bytes may be cut
frames        the records of .eh_frame, which live and die with their functions
liveness      which sections the program reaches
outputs       output sections and segments
layout        what both layouts share: the heap, the stack, start-up's table, the checks
usual_layout  the addresses of a program without a script
script        the addresses of a program with one
merging       keeps one copy of equal strings and constants
shrinking     cuts surplus padding, and shortens instructions
reports       the map, and the usage of the regions
relocating    the global offset table, and the values of relocations
"""
