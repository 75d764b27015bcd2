"""The library of rewrites. None of them knows a target.

A rewrite takes a builder and a node, builds something equal to the node and returns it. It returns
None, before building anything, if it does not apply; that may depend on types and on the constant
that the planner keeps, but on nothing else about the arguments.
"""
