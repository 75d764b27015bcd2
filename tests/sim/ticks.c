/* Takes timer interrupts and a call of its own, while the C library goes on using the host. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MTIME (*(volatile uint64_t *)0x200bff8)
#define MTIMECMP (*(volatile uint64_t *)0x2004000)

static volatile int ticks, calls;

__attribute__((interrupt("machine"), aligned(4))) static void handler(void) {
  long cause, address;
  __asm__ volatile("csrr %0, mcause; csrr %1, mepc" : "=r"(cause), "=r"(address));
  if (cause < 0) {
    MTIMECMP = ++ticks < 5 ? MTIME + 20000 : -1;
  } else {
    calls++;
    __asm__ volatile("csrw mepc, %0" : : "r"(address + 4));
  }
}

int main(void) {
  char *volatile text = malloc(40 << 20);
  __asm__ volatile("csrw mtvec, %0; csrs mie, %1" : : "r"(handler), "r"(0x80));
  MTIMECMP = MTIME + 100;
  __asm__ volatile("csrsi mstatus, 8");
  while (ticks < 5) {}
  sprintf(text, "%d ticks", ticks);
  fputs(text, stdout), fflush(stdout);
  __asm__ volatile("ecall");
  printf(", %d call\n", calls);
}
