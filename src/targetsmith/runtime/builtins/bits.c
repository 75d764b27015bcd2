/* What other compilers' objects call for bit counts and comparisons. Ours expands these in line. */
#include "../helpers/names.h"

#define BIT_COUNTS(mode)                                                                  \
  int __clz##mode##2(mode##_bits value) { return __builtin_clzg(value, BITS_OF(value)); } \
  int __ctz##mode##2(mode##_bits value) { return __builtin_ctzg(value, BITS_OF(value)); } \
  int __ffs##mode##2(mode##_bits value) { return __builtin_ctzg(value, -1) + 1; }         \
  int __popcount##mode##2(mode##_bits value) { return __builtin_popcountg(value); }       \
  int __parity##mode##2(mode##_bits value) { return __builtin_popcountg(value) & 1; }     \
  int __clrsb##mode##2(mode##_signed value) {                                             \
    return __clz##mode##2(value < 0 ? ~value : value) - 1;                                \
  }                                                                                       \
  int __cmp##mode##2(mode##_signed left, mode##_signed right) {                           \
    return (left > right) + (left >= right);                                              \
  }                                                                                       \
  int __ucmp##mode##2(mode##_bits left, mode##_bits right) {                              \
    return (left > right) + (left >= right);                                              \
  }

BIT_COUNTS(si)
BIT_COUNTS(di)
BIT_COUNTS(ti)

si_bits __bswapsi2(si_bits value) { return __builtin_bswap32(value); }
di_bits __bswapdi2(di_bits value) { return __builtin_bswap64(value); }
