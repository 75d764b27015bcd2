"""GCC's register tables, from a description. See docs/gcc.md."""

from targetsmith.export.gcc.files import Export, export_files, export_header

__all__ = ["Export", "export_files", "export_header"]
