/* Everything in one block RAM, with all sections in one. */
MEMORY { mem : ORIGIN = 0x00000000, LENGTH = 0x18000 }
SECTIONS {
  .memory : {
    . = 0x000000;
    reset*(.init);
    *(.text);
    *(.text.* .rodata* .srodata* .data* .sdata* .bss* .sbss* COMMON);
    *(.config .commands.?? .init_array* .noinit .ramfunc .vectors .t[db]* .stack);
    end = .;
    . = ALIGN(4);
  } > mem
}
