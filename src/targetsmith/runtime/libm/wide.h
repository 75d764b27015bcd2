/* Floats with DIGITS significant bits, made of integers. Their 11 or more bits beyond those of a
   Float let plain formulas give results that are nearly always correctly rounded. All are finite.
 */
#pragma once
#include "../helpers/formats.h"
#include <math.h>

#if DIGITS == 64
typedef uint64_t Digits;
#define TERMS(for_64, for_128) (for_64)
#define DIGITS_FORMAT df
#else
typedef ti_bits Digits;
#define TERMS(for_64, for_128) (for_128)
#define DIGITS_FORMAT tf
#endif

#define TOP (DIGITS - 1)
#define TOP_BIT ((Digits)1 << TOP)
#define M(name) PASTE(name, SUFFIX, )

/* significand * 2^(exponent - TOP), where the top bit is set unless the number is zero. */
typedef struct {
  Digits significand;
  int exponent;
  bool negative;
} Wide;

static Wide make(Digits significand, int exponent, bool negative) {
  if (!significand)
    return (Wide){0, 0, negative};
  if (significand >> TOP)
    return (Wide){significand, exponent, negative};
  int shift = __builtin_clzg(significand);
  return (Wide){significand << shift, exponent - shift, negative};
}

static Wide from_int(long value) { return make(value < 0 ? -value : value, TOP, value < 0); }

static Wide widen(Float value) {
  Bits bits = REINTERPRET(Bits, value);
  int exponent = 0;
  Bits significand = F(magnitude)(bits) ? F(unpack)(bits, &exponent) << 1 : 0;
  return (Wide){ALIGN_TOP(Digits, significand), exponent, bits & SIGN};
}

static Float narrow(Wide value) {
  if (!value.significand)
    return value.negative ? -0.0 : 0.0;
  Bits significand = ALIGN_TOP(Bits, value.significand);
  return REINTERPRET(Float, F(pack)(value.negative, value.exponent - 1, significand));
}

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

/* The magnitude in units of 2^unit, rounded. It must be below 2^(unit + DIGITS). */
static Digits to_fixed(Wide value, int unit) {
  int shift = unit + TOP - value.exponent;
  if (shift <= 0 || shift > DIGITS)
    return shift ? 0 : value.significand;
  Digits doubled = value.significand >> (shift - 1);
  return (doubled >> 1) + (doubled & 1);
}

static int nearest_int(Wide value) {
  int magnitude = to_fixed(value, 0);
  return value.negative ? -magnitude : magnitude;
}

static Wide add(Wide left, Wide right) {
  if (is_smaller(left, right))
    return add(right, left);
  Digits term = to_fixed(right, left.exponent - TOP), sum = left.significand + term;
  if (left.negative != right.negative)
    return make(left.significand - term, left.exponent, left.negative);
  if (sum >= term)
    return (Wide){sum, left.exponent, left.negative};
  return (Wide){sum >> 1 | TOP_BIT, left.exponent + 1, left.negative};
}

static Wide subtract(Wide left, Wide right) { return add(left, with_sign(right, !right.negative)); }

static Digits full_product(Digits left, Digits right, Digits *low) {
  return PASTE(DIGITS_FORMAT, _, multiply)(left, right, low);
}

static Wide multiply(Wide left, Wide right) {
  Digits low, high = full_product(left.significand, right.significand, &low);
  int exponent = left.exponent + right.exponent;
  if (high >> TOP)
    exponent++;
  else
    high = high << 1 | low >> TOP, low <<= 1;
  return make(high + (low >> TOP && ~high), exponent, left.negative != right.negative);
}

static Wide divide(Wide left, Wide right) {
  Digits rest = left.significand, quotient = 0;
  int exponent = left.exponent - right.exponent + DIGITS;
  if (!rest)
    return with_sign(left, left.negative != right.negative);
  for (bool carry = false; !(quotient >> TOP); exponent--) {
    bool fits = carry || rest >= right.significand;
    if (fits)
      rest -= right.significand;
    quotient = quotient << 1 | fits;
    carry = rest >> TOP;
    rest <<= 1;
  }
  return (Wide){quotient, exponent, left.negative != right.negative};
}

/* One step of Newton's method from the root as a Float. */
static Wide square_root(Wide value) {
  if (!value.significand)
    return value;
  Wide reduced = {value.significand, value.exponent & 1, false};
  Wide root = widen(M(sqrt)(narrow(reduced)));
  return scale(add(root, divide(reduced, root)), (value.exponent >> 1) - 1);
}

/* The sum of x^n * coefficients[n * stride] for n below `count`, where |x| < 1. Coefficients are in
   units of 2^-TOP, and each term outweighs all those after it. */
static Wide series(Wide x, const Digits *coefficients, int stride, int count) {
  Digits fixed = to_fixed(x, -DIGITS), sum = 0, low;
  while (count--) {
    Digits tail = full_product(sum, fixed, &low);
    tail += low >> TOP;
    sum = coefficients[count * stride] + (x.negative ? -tail : tail);
  }
  return make(sum, 0, false);
}
