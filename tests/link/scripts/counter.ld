/* No regions: only the location counter. Many sections are orphans. */
SECTIONS
{
  . = 0x80000000;
  .init : { *(.init) }
  . = ALIGN(0x1000);
  .tohost : { *(.tohost) }
  . = ALIGN(0x1000);
  .text : { *(.text .text.*) }
  etext = .;
  . = ALIGN(0x1000);
  .data : { *(.data .data.*) }
  edata = .;
  .bss : { *(.bss .bss.*) }
  . = ALIGN(16);
  _end = .;
  . += 4096;
  stack_top = .;
}
