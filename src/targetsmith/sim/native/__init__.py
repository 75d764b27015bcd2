"""The engine for long runs.

c_source prints it and library builds it. blocks lays out the program for it in its state, and
stitcher makes machine code of stencils.
"""
