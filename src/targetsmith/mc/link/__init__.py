"""The stages of the linker, which `mc.linker` runs in this order.

archives    libraries, which give an object when a name is wanted
symbols     loads objects, and resolves each global name to one definition
headers     checks and merges the ELF flags and the build attributes
parts       an input section on its way to the output, from which bytes may be cut
frames      the records of .eh_frame, which live and die with their functions
liveness    which sections the program reaches
layout      output sections, addresses and segments
shrinking   cuts surplus padding, and shortens instructions
relocating  the global offset table, and the values of relocations
"""
