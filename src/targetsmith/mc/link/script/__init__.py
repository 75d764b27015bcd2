"""Linker scripts in the language of GNU ld.

syntax      what a script says
scanner     its words, which depend on where they stand
reader      text to syntax
evaluator   expressions and assignments
matching    which statement takes an input section
orphans     where a section goes that no statement takes
placing     the layout that SECTIONS asks for
"""
