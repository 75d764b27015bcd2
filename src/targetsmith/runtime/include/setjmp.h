#pragma once
#include <sys/cdefs.h>

__BEGIN_DECLS

/* The functions and __JMP_BUF_SIZE come from the CPU's description. */
typedef struct {
  char __saved[__JMP_BUF_SIZE] __attribute__((__aligned__(__BIGGEST_ALIGNMENT__)));
} jmp_buf[1];

__attribute__((__returns_twice__)) int setjmp(jmp_buf);
__attribute__((__noreturn__)) void longjmp(jmp_buf, int);

#define setjmp setjmp
#define _setjmp setjmp
#define _longjmp longjmp

__END_DECLS
