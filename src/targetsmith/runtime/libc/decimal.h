/* Exact decimal numbers, between floats and their text.

   A float becomes a Decimal by doubling or halving its significand, and the other way round. Floats
   are handled as strings of bytes, so one body of code serves every format without wide integers.
 */
#pragma once
#include "internal.h"
#include <float.h>

/* 0.d1 d2 d3... * 10^point. Zero has no digits, and the first digit is never 0. */
typedef struct {
  unsigned char *digits;
  int count, capacity, point;
  bool truncated; /* nonzero digits beyond the capacity were lost */
} Decimal;

/* Enough digits for any float of FLT, DBL or LDBL, and for the midpoint of any two. */
#define DECIMAL_CAPACITY(type) \
  ((type##_MANT_DIG - type##_MIN_EXP) * 7L / 10 + type##_MANT_DIG / 3 + 12)

/* Appends up to 8 bits to an integer whose trailing zeros are still written out. */
void __decimal_append_bits(Decimal *, int count, unsigned bits);
/* Multiplies by 2^exponent, and drops trailing zeros. */
void __decimal_scale(Decimal *, int exponent);

static inline unsigned decimal_digit(const Decimal *decimal, int index) {
  return index >= 0 && index < decimal->count ? decimal->digits[index] : 0;
}

/* A float in memory. */
typedef struct {
  unsigned char *bytes;
  int size, fraction_bits, bias;
} Binary;

#define BINARY(variable, type)                                                   \
  ((Binary){(unsigned char *)&(variable), sizeof(variable), type##_MANT_DIG - 1, \
            type##_MAX_EXP - 1})

/* Bits count from the least significant. */
static inline unsigned char *byte_with_bit(const Binary *binary, unsigned bit) {
  bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
  return binary->bytes + (is_little_endian ? bit / 8 : binary->size - 1 - bit / 8);
}

static inline bool bit_at(const Binary *binary, unsigned bit) {
  return *byte_with_bit(binary, bit) >> bit % 8 & 1;
}
