/* The layout of our own linker, for LLD. The driver defines the symbols that this only uses. */
SECTIONS {
  . = __space_start;
  .text : { *(.text .text.*) }
  . = ALIGN(4096);
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .eh_frame : { KEEP(*(.eh_frame)) }
  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }
  . = ALIGN(4096);
  .data : { *(.data .data.* .sdata .sdata.*) }
  .init_array : {
    __init_array_start = .;
    KEEP(*(.preinit_array))
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    __init_array_end = .;
  }
  .fini_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array)) }
  .got : { *(.got) }
  .tdata : { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  __tls_start = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
  /* The one block of thread-locals stays in place, so its zeros need room. */
  .bss : { . += SIZEOF(.tbss) + ALIGNOF(.tbss); *(.bss .bss.* .sbss .sbss.* COMMON) }
  .heap MAX(ALIGN(16), __past_devices) (NOLOAD) : {
    __heap_start = .;
    . += __stack_limit - ABSOLUTE(__heap_start);
    __heap_end = .;
  }
}
