/* Floats with 64 significant bits, made of integers. Their 11 bits beyond a double's let plain
   formulas give results that are nearly always correctly rounded. All are finite. */
#pragma once
#include "../helpers/formats.h"
#include <math.h>

/* significand * 2^(exponent - 63), where the top bit is set unless the number is zero. */
typedef struct {
  uint64_t significand;
  int exponent;
  bool negative;
} Wide;

static Wide make(uint64_t significand, int exponent, bool negative) {
  if (!significand)
    return (Wide){0, 0, negative};
  if (significand >> 63)
    return (Wide){significand, exponent, negative};
  int shift = __builtin_clzg(significand);
  return (Wide){significand << shift, exponent - shift, negative};
}

static Wide from_int(int value) { return make(value < 0 ? -value : value, 63, value < 0); }

#define FORMAT DOUBLE_FORMAT

static Wide widen(double value) {
  Bits bits = REINTERPRET(Bits, value);
  int exponent = 0;
  Bits significand = F(magnitude)(bits) ? F(unpack)(bits, &exponent) << 1 : 0;
  return (Wide){ALIGN_TOP(uint64_t, significand), exponent, bits & SIGN};
}

static double narrow(Wide value) {
  if (!value.significand)
    return value.negative ? -0.0 : 0.0;
  Bits significand = ALIGN_TOP(Bits, value.significand);
  return REINTERPRET(double, F(pack)(value.negative, value.exponent - 1, significand));
}

#undef FORMAT

static inline Wide with_sign(Wide value, bool negative) {
  value.negative = negative;
  return value;
}

static inline Wide scale(Wide value, int amount) {
  value.exponent += amount;
  return value;
}

static bool is_smaller(Wide left, Wide right) {
  if (!left.significand || !right.significand || left.exponent == right.exponent)
    return left.significand < right.significand;
  return left.exponent < right.exponent;
}

/* The magnitude in units of 2^unit, rounded. It must be below 2^(unit + 64). */
static uint64_t to_fixed(Wide value, int unit) {
  int shift = unit + 63 - value.exponent;
  if (shift <= 0 || shift > 64)
    return shift ? 0 : value.significand;
  uint64_t doubled = value.significand >> (shift - 1);
  return (doubled >> 1) + (doubled & 1);
}

static int nearest_int(Wide value) {
  int magnitude = to_fixed(value, 0);
  return value.negative ? -magnitude : magnitude;
}

static Wide add(Wide left, Wide right) {
  if (is_smaller(left, right))
    return add(right, left);
  uint64_t term = to_fixed(right, left.exponent - 63), sum = left.significand + term;
  if (left.negative != right.negative)
    return make(left.significand - term, left.exponent, left.negative);
  if (sum >= term)
    return (Wide){sum, left.exponent, left.negative};
  return (Wide){sum >> 1 | 1ULL << 63, left.exponent + 1, left.negative};
}

static Wide subtract(Wide left, Wide right) { return add(left, with_sign(right, !right.negative)); }

static uint64_t full_product(uint64_t left, uint64_t right, uint64_t *low) {
  return df_multiply(left, right, low);
}

static Wide multiply(Wide left, Wide right) {
  uint64_t low, high = full_product(left.significand, right.significand, &low);
  int exponent = left.exponent + right.exponent;
  if (high >> 63)
    exponent++;
  else
    high = high << 1 | low >> 63, low <<= 1;
  return make(high + (low >> 63 && ~high), exponent, left.negative != right.negative);
}

static Wide divide(Wide left, Wide right) {
  uint64_t rest = left.significand, quotient = 0;
  int exponent = left.exponent - right.exponent + 64;
  if (!rest)
    return with_sign(left, left.negative != right.negative);
  for (bool carry = false; !(quotient >> 63); exponent--) {
    bool fits = carry || rest >= right.significand;
    if (fits)
      rest -= right.significand;
    quotient = quotient << 1 | fits;
    carry = rest >> 63;
    rest <<= 1;
  }
  return (Wide){quotient, exponent, left.negative != right.negative};
}

/* One step of Newton's method from the root as a double. */
static Wide square_root(Wide value) {
  if (!value.significand)
    return value;
  Wide reduced = {value.significand, value.exponent & 1, false};
  Wide root = widen(sqrt(narrow(reduced)));
  return scale(add(root, divide(reduced, root)), (value.exponent >> 1) - 1);
}

/* The sum of x^n * coefficients[n * stride] for n below `count`, where |x| < 1. Coefficients are in
   units of 2^-63, and each term outweighs all those after it. */
static Wide series(Wide x, const uint64_t *coefficients, int stride, int count) {
  uint64_t fixed = to_fixed(x, -64), sum = 0, low;
  while (count--) {
    uint64_t tail = full_product(sum, fixed, &low);
    tail += low >> 63;
    sum = coefficients[count * stride] + (x.negative ? -tail : tail);
  }
  return make(sum, 0, false);
}
