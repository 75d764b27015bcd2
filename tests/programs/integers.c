/* Every operation on integers of 8, 16 and 32 bits, with the values at the edges. */
#include "common.h"

static volatile uint32_t edges[] = {0,      1,      7,          0x7f,       0x80,       0xff,
                                    0x7fff, 0x8000, 0x12345678, 0x7fffffff, 0x80000000, 0xffffffff};

#define CHECK(BITS)                                                                            \
  APART static void check##BITS(uint##BITS##_t a, uint##BITS##_t b) {                          \
    typedef uint##BITS##_t U;                                                                  \
    int##BITS##_t s = a, t = b;                                                                \
    mix((U)(0u + a + b)), mix((U)(0u + a - b)), mix((U)(1u * a * b)), mix((U)(0u - a));        \
    mix(a & b), mix(a | b), mix((U)(a ^ ~b)), mix(s);                                          \
    mix((U)((0u + a) << b % BITS)), mix(a >> b % BITS), mix(s >> b % BITS);                    \
    mix((a < b) | (a <= b) << 1 | (s < t) << 2 | (s >= t) << 3 | (a == b) << 4 | (s < 0) << 5); \
    mix(s > t ? s : t), mix(a / 10), mix(s / 4);                                               \
    if (b) mix(a / b), mix(a % b);                                                             \
    if (t && t != -1) mix(s / t), mix(s % t);                                                  \
  }
CHECK(8)
CHECK(16)
CHECK(32)

#define EACH_PAIR(check)                                                  \
  for (unsigned i = 0; i < COUNT(edges); i++)                             \
    for (unsigned j = 0; j < COUNT(edges); j++) check(edges[i], edges[j]); \
  report(#check)

int main(void) {
  EACH_PAIR(check8);
  EACH_PAIR(check16);
  EACH_PAIR(check32);
}
