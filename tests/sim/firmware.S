# Takes each kind of trap, and ends through tohost with the count of them. For Spike's memory map.
#if __riscv_xlen == 64
#define STORE sd
#else
#define STORE sw
#endif
        .text
        .globl _start
_start: la t0, handler
        csrw mtvec, t0
        li s0, 0
        csrr a0, misa
        csrr a0, mhartid
        csrrwi a0, mscratch, 21
        la s1, data
        c.lw a0, 0(s1)
        sb a0, 5(s1)
        amoadd.w a1, a0, (s1)

        ecall
        .option push
        .option norvc
        ebreak
        .option pop
        .word 0xffffffff
        csrr a0, 0x7c5
        csrw cycle, a0
        lw a0, 16(zero)
        sw a0, 20(zero)
        addi a1, s1, 2
        amoswap.w a0, a0, (a1)
        lr.w a0, (a1)

        li t0, 0x6000
        csrs mstatus, t0
        li a0, 3
        fcvt.d.w fa0, a0
        fsqrt.d fa1, fa0
        fsqrt.d fa1, fa1
        fcvt.s.d ft0, fa1
        frflags a0
        fsrmi 2
        fscsr zero

        li t0, 0x2000000                # a software interrupt, as soon as it is enabled
        li t1, 1
        sw t1, 0(t0)
        csrsi mie, 8
        csrsi mstatus, 8
        nop

        slli s0, s0, 1
        addi s0, s0, 1
        la t0, tohost
        STORE s0, 0(t0)
#if __riscv_xlen == 32
        sw zero, 4(t0)
#endif
1:      j 1b

        .p2align 2
handler:
        addi s0, s0, 1
        csrr t2, mcause
        csrr t3, mtval
        csrr t4, mstatus
        csrr t5, mepc
        bltz t2, 1f
        addi t5, t5, 4
        csrw mepc, t5
        mret
1:      sw zero, 0(t0)
        mret

        .data
        .p2align 3
data:   .word 0x12345678, 0
        .globl tohost, fromhost
tohost: .quad 0
        .size tohost, 8
fromhost:
        .quad 0
        .size fromhost, 8
