/* A boot image with a header, filled gaps and a table at a fixed offset. */
MEMORY { boot : ORIGIN = 0x4000, LENGTH = 8K  ram : ORIGIN = 0x10000, LENGTH = 4K }
SECTIONS {
  .header : {
    LONG(0x544f4f42) SHORT(3) BYTE(1)
    . = ALIGN(8);
    QUAD(image_end - ORIGIN(boot))
    LONG(main) LONG(-1)
    FILL(0xa5)
    . = 0x40;
    KEEP(*(.vectors))
    FILL(1 + 2)
    . += 6;
    offset = 4;
    absolute = ABSOLUTE(4);
  } > boot = 0xffee
  .text : SUBALIGN(16) { *(.init) *(.text*) *(.ramfunc) } > boot = 0x13000000
  .commands : { commands = .; KEEP(*(SORT_BY_NAME(.commands.*))) commands_end = .; } > boot
  .rodata : { *(.rodata* .srodata* .config .init_array*) } > boot
  .data : { *(.data* .sdata* .tdata* .noinit) } > ram AT > boot
  image_end = LOADADDR(.data) + SIZEOF(.data);
  .bss : { *(SORT_BY_ALIGNMENT(.bss*) SORT_BY_ALIGNMENT(.sbss*)) *(COMMON .stack) } > ram
  count = (commands_end - commands) / 4 + (1 << 3) % 5 - (~0 & 7 | 010) * -2;
  order = LOG2CEIL(SIZEOF(.bss)) + MIN(3, 10h) + (count > 2 ? 1K : 2M);
  count += 1; count <<= 2;
}
