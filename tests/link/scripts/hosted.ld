/* As for an operating system, with pages. */
OUTPUT_FORMAT("elf32-littleriscv", "elf32-littleriscv", "elf32-littleriscv")
ENTRY(_start)
SECTIONS {
  PROVIDE (__executable_start = SEGMENT_START("text-segment", 0x10000));
  . = SEGMENT_START("text-segment", 0x10000) + SIZEOF_HEADERS;
  .interp : { *(.interp) }
  .init : { KEEP (*(SORT_NONE(.init))) }
  .text : {
    *(.text.unlikely .text.*_unlikely .text.unlikely.*)
    *(.text.startup .text.startup.*)
    *(SORT(.text.sorted.*))
    *(.text .stub .text.* .gnu.linkonce.t.*)
  }
  .rodata : { *(.rodata .rodata.* .gnu.linkonce.r.*) }
  . = ALIGN(CONSTANT (MAXPAGESIZE)) + (. & (CONSTANT (MAXPAGESIZE) - 1));
  .tdata : { PROVIDE_HIDDEN (__tdata_start = .); *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) *(.tcommon) }
  .init_array : { KEEP (*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP (*(.init_array)) }
  .data : { __DATA_BEGIN__ = .; *(.data .data.*) SORT(CONSTRUCTORS) }
  .sdata : { __SDATA_BEGIN__ = .; *(.srodata .srodata.*) *(.sdata .sdata.*) }
  _edata = .; PROVIDE (edata = .);
  . = .;
  __bss_start = .;
  .sbss : { *(.sbss .sbss.*) }
  .bss : { *(.bss .bss.*) *(COMMON) . = ALIGN(. != 0 ? 32 / 8 : 1); }
  . = ALIGN(32 / 8);
  __BSS_END__ = .;
  __global_pointer$ = MIN(__SDATA_BEGIN__ + 0x800, MAX(__DATA_BEGIN__ + 0x800, __BSS_END__ - 0x800));
  _end = .;
  .comment 0 : { *(.comment) }
  .debug_info 0 : { *(.debug_info .gnu.linkonce.wi.*) }
}
