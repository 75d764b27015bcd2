/* Sections are chosen by their files and flags. */
SEARCH_DIR(.)
GROUP(-lhelpers)
SECTIONS {
  . = 0x10000;
  .boot : { reset.o(.init .vectors) }
  .library : { *libhelpers.a:second.o(.text*) *libhelpers.a:*(.text*) }
  .text : { *(EXCLUDE_FILE(*drivers.o) .text*) }
  .slow ALIGN(256) : { EXCLUDE_FILE(*board.o) *(.text*) }
  .constants : ONLY_IF_RW { *(.rodata*) }
  .constants : ONLY_IF_RO { *(.rodata*) }
  .more : { INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(.[cs]*) }
  .nothing 0x20000 : { *(.nothing) }
  .data : { SORT(*.o)(SORT(.*data*)) }
  .zeros : { :drivers.o(.bss*) *(.bss* .sbss*) }
  /DISCARD/ : { *(.init_array*) *(.comment) }
}
