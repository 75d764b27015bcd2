/* These programs print the same on every CPU: nothing depends on the width of int or a pointer, on
   byte order or on the sign of char. NAME.expected is what the host's cc makes NAME.c print. */
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static uint32_t digest;

APART static void mix(uint64_t value) {
  digest = (digest << 5 | digest >> 27) + (uint32_t)value + 0x9e3779b9;
  digest ^= (uint32_t)(value >> 32);
}

/* Prints a digest of the values that were mixed in since the last report. */
APART static void report(const char *what) {
  printf("%s %08lx\n", what, (unsigned long)digest);
  digest = 0;
}
