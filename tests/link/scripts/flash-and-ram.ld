/* A microcontroller: variables are stored in the flash. */
OUTPUT_ARCH("riscv")
ENTRY(_start)
_estack = ORIGIN(RAM) + LENGTH(RAM);
_min_heap = 0x200;
_min_stack = 1K;

MEMORY
{
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
  RAM (xrw)  : ORIGIN = 0x20000000, LENGTH = 20K
}

SECTIONS
{
  .vectors : { . = ALIGN(4); KEEP(*(.vectors)) . = ALIGN(64); } >FLASH
  .text :
  {
    . = ALIGN(4);
    KEEP (*(SORT_NONE(.init)))
    *(.text)
    *(.text*)
    . = ALIGN(4);
    _etext = .;
  } >FLASH
  .rodata : { . = ALIGN(4); *(.rodata) *(.rodata*) *(.srodata*) . = ALIGN(4); } >FLASH
  .preinit_array :
  {
    PROVIDE_HIDDEN (__preinit_array_start = .);
    KEEP (*(.preinit_array*))
    PROVIDE_HIDDEN (__preinit_array_end = .);
  } >FLASH
  .init_array :
  {
    PROVIDE_HIDDEN (__init_array_start = .);
    KEEP (*(SORT(.init_array.*)))
    KEEP (*(.init_array*))
  } >FLASH
  _sidata = LOADADDR(.data);
  .data :
  {
    . = ALIGN(4);
    _sdata = .;
    *(.data) *(.data*) *(.sdata*) *(.ramfunc)
    . = ALIGN(4);
    _edata = .;
  } >RAM AT> FLASH
  . = ALIGN(4);
  .bss :
  {
    _sbss = .;
    __bss_start__ = _sbss;
    *(.sbss*) *(.bss*) *(COMMON)
    . = ALIGN(4);
    _ebss = .;
  } >RAM
  ._user_heap_stack :
  {
    . = ALIGN(8);
    PROVIDE ( end = . );
    . = . + _min_heap;
    . = . + _min_stack;
    . = ALIGN(8);
  } >RAM
  /DISCARD/ : { *libc.a ( * ) *(.eh_frame) }
  .riscv.attributes 0 : { *(.riscv.attributes) }
}
