/* The regions' attributes say where sections go. */
MEMORY {
  rom (rx) : ORIGIN = 0x100, LENGTH = 16K
  ram (w!x) : ORIGIN = 0x8000, LENGTH = 16K
}
SECTIONS {
  .text : { *(.init) *(.text*) }
  .data : { *(.data*) *(.sdata*) }
  .rodata : { *(.rodata*) *(.srodata*) }
  .bss : { *(.bss*) *(.sbss*) }
  .reserved (COPY) : { reserved = .; . += 0x100; } > ram
  last = ADDR(.bss) + SIZEOF(.bss);
}
