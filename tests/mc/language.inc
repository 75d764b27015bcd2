# Included by language.s.
    .equ FROM_INCLUDED, 5
    .macro save_numbered number
    sw x\number, \number * 4(sp)
    .endm
