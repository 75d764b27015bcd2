"""What `targetsmith objdump` prints, in llvm-objdump's formats."""

from targetsmith.mc.listing.code import Disassembly as Listing

__all__ = ["Listing"]
