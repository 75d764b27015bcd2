/* With program headers, thread-locals, and sizes that the command line may set. */
ENTRY(_start)
MEMORY {
  flash (rxai!w) : ORIGIN = DEFINED(__flash) ? __flash : 0x20400000, LENGTH = 512M
  ram (wxa!ri) : ORIGIN = 0x80000000, LENGTH = DEFINED(__ram_size) ? __ram_size : 16K
}
PHDRS { flash PT_LOAD; ram_init PT_LOAD FLAGS(6); ram PT_LOAD; tls PT_TLS; }
SECTIONS {
  __stack_size = DEFINED(__stack_size) ? __stack_size : 2K;
  .init : { KEEP (*(SORT_NONE(.init))) KEEP(*(.vectors)) } >flash AT>flash :flash
  .text : ALIGN(16) { *(.text.startup .text.startup.*) *(.text .text.*) *(.ramfunc) } >flash :flash
  PROVIDE (etext = .);
  .rodata : { *(.rodata .rodata.*) . = ALIGN(8); *(.srodata .srodata.* .config .commands.*) } >flash
  .init_array : {
    KEEP (*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
    KEEP (*(.init_array EXCLUDE_FILE (*crtbegin.o *crtend?.o) .ctors))
  } >flash AT>flash :flash
  .lalign : { . = ALIGN(4); _data_lma = .; } >flash AT>flash :flash
  .data : ALIGN_WITH_INPUT {
    *(.data .data.* .noinit)
    . = ALIGN(8);
    PROVIDE(__global_pointer$ = . + 0x800);
    *(.sdata .sdata.*)
  } >ram AT>flash :ram_init
  .tdata : ALIGN_WITH_INPUT { *(.tdata .tdata.*) } >ram AT>flash :tls :ram_init
  .tbss (NOLOAD) : { *(.tbss .tbss.*) } >ram AT>ram :tls :ram
  .tbss_space (NOLOAD) : { . = ADDR(.tbss); . = . + SIZEOF(.tbss); } >ram AT>ram :ram
  .bss (NOLOAD) : { *(.sbss*) *(.bss .bss.*) *(COMMON) . = ALIGN(8); } >ram AT>ram :ram
  __tls_align = MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));
  .stack ORIGIN(ram) + LENGTH(ram) - __stack_size (NOLOAD) : {
    *(.stack)
    . = __stack_size;
    _sp = .;
  } >ram AT>ram :ram
}
