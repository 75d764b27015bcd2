/* What the driver otherwise generates from a description. */
        .globl _start, __host_call, __set_thread_pointer, __heap_start, __heap_end, __tls_start
#ifdef __riscv
_start: mv a0, sp
        call __start
__host_call:
        mv a7, a0
        mv a0, a1
        mv a1, a2
        mv a2, a3
        ecall
__set_thread_pointer:
        ret
#else
_start: move $a0, $sp
        addiu $sp, $sp, -16
        jal __start
__host_call:
        move $v0, $a0
        move $a0, $a1
        move $a1, $a2
        move $a2, $a3
        syscall
        beqz $a3, __set_thread_pointer
        negu $v0, $v0
__set_thread_pointer:
        jr $ra
#endif
        .bss
__tls_start:
        .space 1
__heap_start:
        .space 1 << 20
__heap_end:
