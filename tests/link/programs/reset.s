  .section .vectors, "a"
  .word _start, trap, trap

  .section .init, "ax"
  .globl _start
_start:
  call main
trap:
  j trap

  .section .stack, "aw", @nobits
  .balign 16
  .zero 256

  .comm shared, 12, 4
