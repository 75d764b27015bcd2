/* AT with an address, and sections that inherit its distance. */
SECTIONS {
  .text 0x1000 : { *(.init) *(.text*) *(.rodata*) *(.srodata*) *(.vectors .config .commands.*) }
  .init_array ALIGN(8) : { *(SORT_BY_INIT_PRIORITY(.init_array.*)) *(.init_array) _etext = .; }
  .data 0x40000 : AT (ADDR(.init_array) + SIZEOF(.init_array)) {
    _data = .; *(.data*) *(.sdata*) _edata = .;
  }
  .tdata : { *(.tdata*) }
  .fast ALIGN(32) : AT(ALIGN(LOADADDR(.tdata) + SIZEOF(.tdata), 16)) { *(.ramfunc) }
  .noinit (NOLOAD) : { *(.noinit) }
  .bss 0x50000 : { _bstart = .; *(.bss*) *(.sbss*) *(COMMON) _bend = .; }
  _stored_end = LOADADDR(.fast) + SIZEOF(.fast);
  _bss_size = _bend - _bstart;
}
