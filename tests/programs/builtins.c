/* The builtins for overflow and for bits. */
#include "common.h"

static volatile uint64_t edges[] = {1, 0x80, 0x7fff, 0xffff8000, 0x7fffffff00000100, UINT64_MAX};

#define OVERFLOWS(type)                                       \
  APART static void overflows_##type(type a, type b) {        \
    type result;                                              \
    mix(__builtin_add_overflow(a, b, &result)), mix(result);  \
    mix(__builtin_sub_overflow(a, b, &result)), mix(result);  \
    mix(__builtin_mul_overflow(a, b, &result)), mix(result);  \
  }
OVERFLOWS(int8_t)
OVERFLOWS(uint16_t)
OVERFLOWS(int32_t)
OVERFLOWS(uint64_t)

APART static void bits(uint64_t value, unsigned amount) {
  mix(__builtin_clzll(value)), mix(__builtin_ctzll(value)), mix(__builtin_popcountll(value));
  mix(__builtin_parityl((uint32_t)value)), mix(__builtin_popcount((uint8_t)value));
  mix(__builtin_bswap16(value)), mix(__builtin_bswap32(value)), mix(__builtin_bswap64(value));
  uint32_t word = value;
  uint16_t half = value;
  mix(word << amount % 32 | word >> -amount % 32);
  mix((uint16_t)(half >> amount % 16 | (0u + half) << -amount % 16));
}

int main(void) {
  for (unsigned i = 0; i < COUNT(edges); i++)
    for (unsigned j = 0; j < COUNT(edges); j++) {
      uint64_t a = edges[i], b = edges[j];
      overflows_int8_t(a, b), overflows_uint16_t(a, b);
      overflows_int32_t(a, b), overflows_uint64_t(a, b);
    }
  report("overflows");
  for (unsigned i = 0; i < COUNT(edges); i++) bits(edges[i], 7 * i);
  report("bits");
}
