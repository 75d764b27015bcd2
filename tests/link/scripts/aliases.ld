/* One script for several boards: the regions come from another file. */
INCLUDE board.inc
EXTERN(unused)
PROVIDE(_stext = ORIGIN(REGION_TEXT));
PROVIDE(_heap_size = 0x100);
PROVIDE(_not_needed = missing);
PROVIDE(scale = 0x1234);
SECTIONS {
  .text _stext : { KEEP(*(.init)); . = ALIGN(4); *(.text .text.*); } > REGION_TEXT
  .rodata : ALIGN(4) { *(.srodata .srodata.*); *(.rodata .rodata.*); . = ALIGN(4); } > REGION_RODATA
  .data : ALIGN(8) {
    _sidata = LOADADDR(.data);
    *(.sdata .sdata.* .data .data.* .tdata* .init_array* .noinit);
  } > REGION_DATA AT > REGION_RODATA
  .bss (NOLOAD) : { *(.sbss .sbss.* .bss .bss.*); } > REGION_DATA
  .heap (NOLOAD) : { _sheap = .; . += _heap_size; _eheap = .; } > REGION_DATA
  .stack (NOLOAD) : { _estack = .; *(.stack) . = ABSOLUTE(_stack_start); _sstack = .; } > FAST
}
_stack_start = ORIGIN(FAST) + LENGTH(FAST);
ASSERT(ORIGIN(REGION_TEXT) % 4 == 0, "the code must be
aligned");
ASSERT(_eheap <= ORIGIN(RAM) + LENGTH(RAM) && !(_sheap > _eheap), "no room")
