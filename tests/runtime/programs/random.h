/* Seeded operands that favour the edges, and output that is the same on every machine. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 Wide;

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) array[below(COUNT(array))]

static uint32_t state = 2463534242;

static uint32_t next(void) {
  state ^= state << 13;
  state ^= state >> 17;
  return state ^= state << 5;
}

static unsigned below(unsigned limit) { return (next() >> 8) % limit; }

/* Noise, or long runs of zeros and ones, cut to any length. */
static Wide pattern(int width) {
  Wide bits = 0, mask = (Wide)-1 >> (128 - width);
  unsigned style = below(8);
  for (int part = 0; part < 4; part++)
    bits = style < 3          ? bits << 32 | next()
           : part < style - 3 ? bits ^ (Wide)-1 << below(width)
                              : bits;
  bits &= mask;
  if (below(3) == 0)
    bits >>= below(width);
  return below(4) ? bits : ~bits & mask;
}

static Wide float_pattern(int width, int fraction) {
  int top = (1 << (width - 1 - fraction)) - 1;
  int edges[] = {0, 0, 1, top - 1, top, fraction, top / 4, top / 4 * 3};
  unsigned style = below(8), near = top / 2 - 3 + below(style == 2 ? 2 * fraction + 12 : 7);
  unsigned exponent = style == 0 ? PICK(edges) : style == 1 ? below(top) : near;
  Wide sign_and_exponent = below(2) * (top + 1) + (exponent & top);
  return sign_and_exponent << fraction | pattern(fraction);
}

static void show(Wide bits) {
  char text[34], *first = text + sizeof text;
  do
    *--first = "0123456789abcdef"[bits & 15];
  while (bits >>= 4);
  *--first = ' ';
  fwrite(first, 1, text + sizeof text - first, stdout);
}

#define FLOAT_TYPE(name, Float, Bits, fraction)                     \
  static Float random_##name(void) {                                \
    union {                                                         \
      Bits bits;                                                    \
      Float value;                                                  \
    } both = {float_pattern(sizeof(Bits) * 8, fraction)};           \
    return both.value;                                              \
  }                                                                 \
  static void show_##name(Float value) {                            \
    union {                                                         \
      Float value;                                                  \
      Bits bits;                                                    \
    } both = {value};                                               \
    value != value ? (void)fputs(" nan", stdout) : show(both.bits); \
  }

FLOAT_TYPE(sf, float, uint32_t, 23)
FLOAT_TYPE(df, double, uint64_t, 52)
#if __LDBL_MANT_DIG__ == 113
#define HAS_QUAD
FLOAT_TYPE(tf, long double, Wide, 112)
#endif

/* Each round is one line. Lines that start with "tf" come last, and need a 128-bit long double. */
#define ROUNDS(label) \
  for (int left = atoi(argv[1]); left-- && fputs(label, stdout) >= 0; putchar('\n'))
