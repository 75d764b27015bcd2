# The assembler's language, as far as llvm-mc and the GNU assembler agree on it.
    .include "language.inc"
    .option arch, +a, +d, +zbb

    .macro save reg, slot=0, base=sp
    sw \reg, \slot * 4(\base)
    .endm
    .macro words first:req, rest:vararg
    .word \first
    .ifnb \rest
    words \rest
    .endif
    .endm
    .macro spin name
\name\()_\@: addi t0, t0, -1
    bnez t0, \name\()_\@
    .ifc \name, short
    .exitm
    .endif
    nop
    .endm
    .macro define name, amount
    .macro \name reg
    addi \reg, \reg, \amount
    .endm
    .endm

    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .option push
    .option norelax
    la gp, table
    .option pop
    save ra
    save s0 1
    save base=s0, reg=s1, slot=(1 + 2)
    spin short; spin long
    define bump, 3
    bump a0
    .purgem bump
    define bump, FROM_INCLUDED
    bump a1
    .irp n, 5, 6, 7
    mv x\n, zero
    .endr
    .irpc n, 012
    fmv.d ft\n, fa\n
    .endr
    .altmacro
    .set index, 10
    .rept 3
    save_numbered %index
    .set index, index + 1
    .endr
    .noaltmacro
    .if index > 20
    .error "not reached"
    .elseif index == 13
      .ifdef missing
      .if (
      .endif
      .else
      li a0, 1
      .endif
    .else
    li a0, 2
    .endif
    .ifeqs "a", "a"; li a0, 3; .endif
    .ifle index; li a0, 4; .endif
1:  auipc a0, %pcrel_hi(near + 4)
    sw a1, %pcrel_lo(1b)(a0)
    lla a0, near
    lga a0, table
    lw a0, %lo(table) + 4(a1)
    .fill 2, 0, 1
    lw a0, table
    sw a0, table, t0
    fld fa0, table, t0
    .option pic
    la a0, table
    .option nopic
    la.tls.ie a0, counter
    la.tls.gd a0, counter
    lui a0, %tprel_hi(counter)
    add a0, a0, tp, %tprel_add(counter)
    lw a0, %tprel_lo(counter)(a0)
    call near
    call t0, near
    tail near
    jump near, t1
    jr t0, 8
    sext.b a0, a1; zext.h a0, a1; zext.b a0, a1; not a0, a0; neg a0, a0; seqz a0, a0; sgtz a0, a0
    bgt a0, a1, 1b; bleu a0, a1, 2f; blez a0, far
    csrr a0, mstatus; csrwi 0x340, 3; frflags a0; rdcycle a0
    .option push
    .option norvc
    addi a0, a0, 1
    .option pop
    .p2align 3
2:  addi a0, a0, 1
    .insn r CUSTOM_0, 0, 1, a0, a1, a2
    .insn r4 0x43, 0, 1, fa0, fa1, fa2, fa3
    .insn i LOAD, 2, a0, %lo(table)(a1)
    .insn s STORE, 2, a0, -4(sp)
    .insn b BRANCH, 1, a0, a1, 2b
    .insn u LUI, a0, 0x12345
    .insn j JAL, ra, near
    .insn 0x00c5850b
    .insn 1 + 3, 0x13
    .option push
    .option rvc
    .insn cr C2, 9, a0, a1
    .insn ci 1, 0, a0, -3
    .insn 2, 1
    .option pop
    .subsection 2
later: j sooner
    .subsection 1
sooner: j later
    .text
near: ret
    .cfi_endproc
    .size _start, . - _start
    .fill 1100, 4, 0x13
far: ret

    .data
table: words 1, near, 2 + 3, table
    .word far - near
    .uleb128 far - _start
    .octa 0x0102030405060708090a0b0c0d0e0f10, 7
    .incbin "language.inc", 2, 5
    .reloc ., R_RISCV_32, near
    .word 0
    .local own; .comm own, 4, 4
    .bss
after_own: .zero 4
    .section .tbss, "awT", @nobits
counter: .zero 4
    .data
    .word own, after_own
