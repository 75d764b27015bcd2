// tiny16 on a board with 16 KiB of ROM, 4 KiB of RAM and two ports. bench.v is the same board.

include "targetsmith/tiny16.td"

def rom : MemoryRegion<0x0000, 0x4000> { let Writable = false; }
def ram : MemoryRegion<0x8000, 0x1000>;

def : ConsoleAddress<0xff00>;
def : ExitAddress<0xff02>;
