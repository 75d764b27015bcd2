"""The simulator: runs linked programs from their instructions' semantics.

simulator    simulate(program, target, ...) -> Result, which chooses between the two engines
result       Result, and format_stats(result)
lowering     an instruction's meaning as straight-line steps, which both engines are printed from
machine      the state of a run, and its decoded instructions; memory, host and trace serve it
interpreter  the engine that starts at once; python_source prints its routines
native       the engine for long runs; c_source prints it, library builds it, blocks lays out
             the program for it, and stitcher makes machine code of the hot ones from stencils
"""
