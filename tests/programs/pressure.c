/* More live values than any CPU has registers, in a loop and across calls. */
#include "common.h"

static volatile uint16_t seed = 0x1234;

#define EACH(DO)                                                                        \
  DO(uint16_t, a, b) DO(uint8_t, b, c) DO(uint32_t, c, d) DO(uint16_t, d, e) DO(uint64_t, e, f) \
  DO(uint8_t, f, g) DO(uint32_t, g, h) DO(uint16_t, h, i) DO(uint64_t, i, j) DO(uint16_t, j, k) \
  DO(uint32_t, k, l) DO(uint8_t, l, m) DO(uint64_t, m, n) DO(uint16_t, n, a)
#define DECLARE(type, name, next) type name = seed++;
#define STEP(type, name, next) name += (type)next ^ name >> 1;
#define MIX(type, name, next) mix(name);

APART void churn(int rounds) {
  EACH(DECLARE)
  while (rounds--) {
    EACH(STEP)
    if (a & 4) mix(b);
  }
  EACH(MIX)
}

/* The values change places in each round, which makes a cycle of copies. */
APART void rotate(int rounds) {
  uint16_t a = seed++, b = seed++, c = seed++, d = seed++, e = seed++, f = seed++, g = seed++;
  while (rounds--) {
    uint16_t first = a;
    a = b, b = c, c = d, d = e, e = f, f = g, g = first;
    if (seed++ & 1) a ^= d;
  }
  mix(a), mix(b), mix(c), mix(d), mix(e), mix(f), mix(g);
}

int main(void) {
  churn(seed & 63), report("churn");
  rotate(seed & 31), report("rotate");
}
