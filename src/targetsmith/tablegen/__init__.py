"""The TableGen language: text to records. docs/tablegen.md shows how to use it."""

from targetsmith.tablegen.loading import load
from targetsmith.tablegen.record import Class, Data, FieldBit, Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.sets import Sets
from targetsmith.tablegen.values import Dag, Value

__all__ = ["Class", "Dag", "Data", "FieldBit", "Record", "Records", "Sets", "Value", "load"]
