"""Build and run programs on several targets, and say what a change gains.

sweep        the call; plan reads its arguments, and workers has the jobs done
jobs         one build and run, cached as an outcome; code lays the profile over the program
chains       dependent operations in blocks of machine code, as trees of pattern nodes
candidates   the chains that ranking chooses, written by definitions with encodings, and tried
formats      the results as text, JSON and CSV
"""

from targetsmith.workbench.compare.formats import as_csv, as_json, as_text
from targetsmith.workbench.compare.plan import Program, Setup
from targetsmith.workbench.compare.results import Comparison
from targetsmith.workbench.compare.sweep import Progress, compare

__all__ = ["Comparison", "Program", "Progress", "Setup", "as_csv", "as_json", "as_text", "compare"]
