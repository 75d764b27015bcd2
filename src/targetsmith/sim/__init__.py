"""The simulator: runs linked programs from their instructions' semantics.

simulator    Simulator, which chooses between the two engines, and simulate(...) -> Result
result       Result, and format_stats(result)
routines     an instruction's meaning as straight-line steps, which both engines are printed from
machine      the state of a run, with its memory and its decoded instructions
interpreter  the engine that starts at once. All that is rare is done here: host calls, devices,
             traps, the stack's limit, the trace
native       the engine for long runs
"""
