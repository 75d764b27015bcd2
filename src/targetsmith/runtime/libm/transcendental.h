/* Exponentials, logarithms, powers, and circular and hyperbolic functions of one type, Float, which
   has FORMAT and whose names end in SUFFIX.

   Each reduces its argument and sums a Taylor series in Wide arithmetic, then rounds once. */
#include "constants.h"

/* 2 to a power of 2^HUGE_ORDER is beyond the range of a Float, and fits an int. */
enum { HUGE_ORDER = TERMS(12, 15) };

static Wide square(Wide x) { return multiply(x, x); }
static Wide magnitude(Float x) { return with_sign(widen(x), false); }

/* e^x - 1, for |x| up to (ln 2)/2. */
static Wide small_expm1(Wide x) {
  return multiply(x, series(x, inverse_factorials + 1, 1, TERMS(15, 26)));
}

/* 2^(large + small), where `large` is exact and, if it is huge, the two do not cancel. */
static Wide power_of_two(Wide large, Wide small) {
  Wide sum = add(large, small);
  if (sum.significand && sum.exponent >= HUGE_ORDER)
    return scale(one, sum.negative ? -(1 << HUGE_ORDER) : 1 << HUGE_ORDER);
  int whole = nearest_int(sum);
  Wide rest = add(subtract(large, from_int(whole)), small);
  return scale(add(one, small_expm1(multiply(rest, ln_2))), whole);
}

static Wide exponential(Wide x, const Wide log2_parts[]) {
  return power_of_two(multiply(x, log2_parts[0]), multiply(x, log2_parts[1]));
}

static Wide wide_expm1(Wide x) {
  return x.exponent < -2 || !x.significand ? small_expm1(x)
                                           : subtract(exponential(x, log2_e_parts), one);
}

static Float infinite_power(Float x) { return x < 0 ? 0 : x; }

Float M(exp)(Float x) {
  return isfinite(x) ? narrow(exponential(widen(x), log2_e_parts)) : infinite_power(x);
}

Float M(exp10)(Float x) {
  return isfinite(x) ? narrow(exponential(widen(x), log2_10_parts)) : infinite_power(x);
}

Float M(exp2)(Float x) {
  return isfinite(x) ? narrow(power_of_two(widen(x), from_int(0))) : infinite_power(x);
}

Float M(expm1)(Float x) { return isfinite(x) ? narrow(wide_expm1(widen(x))) : x < 0 ? -1 : x; }

/* ln(1 + x) as 2 atanh(x / (2 + x)), for 1 + x between the square roots of 1/2 and 2. */
static Wide small_log1p(Wide x) {
  Wide ratio = divide(x, add(scale(one, 1), x));
  return scale(multiply(ratio, series(square(ratio), inverse_odds, 1, TERMS(13, 26))), 1);
}

/* ln(x / 2^whole), with `whole` chosen so that it is least. */
static Wide split_logarithm(Wide x, int *whole) {
  const unsigned root_2 = 0xb505;
  *whole = x.exponent + (x.significand >> (DIGITS - 16) >= root_2);
  return small_log1p(subtract(scale(with_sign(x, false), -*whole), one));
}

static Wide wide_log(Wide x) {
  int whole;
  Wide rest = split_logarithm(x, &whole);
  return add(multiply(from_int(whole), ln_2), rest);
}

static Wide wide_log2(Wide x) {
  int whole;
  Wide rest = split_logarithm(x, &whole);
  return add(from_int(whole), multiply(rest, log2_e));
}

static Wide wide_log1p(Wide x) { return x.exponent < -2 ? small_log1p(x) : wide_log(add(one, x)); }

static bool has_logarithm(Float x) { return x > 0 && isfinite(x); }
static Float special_logarithm(Float x) { return x == 0 ? -HUGE_VAL : x < 0 ? NAN : x; }

Float M(log)(Float x) {
  return has_logarithm(x) ? narrow(wide_log(widen(x))) : special_logarithm(x);
}

Float M(log2)(Float x) {
  return has_logarithm(x) ? narrow(wide_log2(widen(x))) : special_logarithm(x);
}

Float M(log10)(Float x) {
  return has_logarithm(x) ? narrow(multiply(wide_log2(widen(x)), log10_2)) : special_logarithm(x);
}

Float M(log1p)(Float x) {
  if (x == 0)
    return x;
  return has_logarithm(1 + x) ? narrow(wide_log1p(widen(x))) : special_logarithm(1 + x);
}

Float M(pow)(Float x, Float y) {
  if (x == 1 || y == 0)
    return 1;
  if (isnan(x) || isnan(y))
    return x + y;
  bool is_integer = M(trunc)(y) == y;
  bool negative = signbit(x) && is_integer && M(trunc)(y / 2) != y / 2;
  if (x == 0 || isinf(x) || isinf(y)) {
    Float result = x == -1 ? 1 : (M(fabs)(x) > 1) == (y > 0) ? HUGE_VAL : 0;
    return negative ? -result : result;
  }
  if (x < 0 && !is_integer)
    return NAN;
  int whole;
  Wide rest = multiply(split_logarithm(widen(x), &whole), log2_e), power = widen(y);
  Wide result = power_of_two(multiply(power, from_int(whole)), multiply(power, rest));
  return narrow(with_sign(result, negative));
}

Float M(cbrt)(Float x) {
  if (x == 0 || !isfinite(x))
    return x;
  Wide value = widen(x);
  int third = value.exponent / 3;
  Wide logarithm = divide(wide_log2(scale(value, -3 * third)), from_int(3));
  return narrow(with_sign(power_of_two(from_int(third), logarithm), value.negative));
}

Float M(hypot)(Float x, Float y) {
  if (!isfinite(x) || !isfinite(y))
    return isinf(x) || isinf(y) ? HUGE_VAL : x + y;
  return narrow(square_root(add(square(widen(x)), square(widen(y)))));
}

/* 64 bits of 2/pi, after skipping `offset` of those behind the point. */
static uint64_t two_over_pi_word(int offset) {
  if (offset < 0)
    return offset > -64 ? two_over_pi[0] >> -offset : 0;
  const uint64_t *word = two_over_pi + offset / 64;
  return word[0] << offset % 64 | word[1] >> 1 >> (63 - offset % 64);
}

static Digits two_over_pi_at(int offset) {
  Digits first = two_over_pi_word(offset);
  return TERMS(first, first << DIGITS / 2 | two_over_pi_word(offset + 64));
}

/* x less the nearest multiple of pi/2, by Payne and Hanek's method: of the bits of 2/pi, only three
   times DIGITS matter to x * 2/pi modulo 4. */
static Wide reduce_angle(Wide x, unsigned *quadrant) {
  *quadrant = 0;
  if (x.exponent < -1 || !x.significand)
    return x;
  int offset = x.exponent - DIGITS - 1;
  Digits low, middle;
  Digits carried = full_product(x.significand, two_over_pi_at(offset + 2 * DIGITS), &low);
  Digits high = full_product(x.significand, two_over_pi_at(offset + DIGITS), &middle);
  middle += carried;
  high += x.significand * two_over_pi_at(offset) + (middle < carried);
  bool overshoots = high >> (DIGITS - 3) & 1;
  *quadrant = (high >> (DIGITS - 2)) + overshoots;
  if (x.negative)
    *quadrant = -*quadrant;
  if (overshoots)
    high = ~high, middle = ~middle;
  Wide turns = make(high << 2 | middle >> (DIGITS - 2), -1, false);
  turns = add(turns, make(middle << 2, -DIGITS - 1, false));
  return with_sign(multiply(turns, half_pi), overshoots != x.negative);
}

/* sin(x + quadrant * pi/2), for |x| up to pi/4. */
static Wide sine(Wide x, unsigned quadrant) {
  Wide step = with_sign(square(x), true);
  Wide result = quadrant & 1 ? series(step, inverse_factorials, 2, TERMS(11, 17))
                             : multiply(x, series(step, inverse_factorials + 1, 2, TERMS(10, 16)));
  return with_sign(result, result.negative != (quadrant >> 1 & 1));
}

static Float shifted_sine(Float x, unsigned shift) {
  if (!isfinite(x))
    return x - x;
  unsigned quadrant;
  Wide angle = reduce_angle(widen(x), &quadrant);
  return narrow(sine(angle, quadrant + shift));
}

Float M(sin)(Float x) { return shifted_sine(x, 0); }
Float M(cos)(Float x) { return shifted_sine(x, 1); }

void M(sincos)(Float x, Float *sine_of_x, Float *cosine_of_x) {
  *sine_of_x = shifted_sine(x, 0);
  *cosine_of_x = shifted_sine(x, 1);
}

Float M(tan)(Float x) {
  if (!isfinite(x))
    return x - x;
  unsigned quadrant;
  Wide angle = reduce_angle(widen(x), &quadrant);
  return narrow(divide(sine(angle, quadrant), sine(angle, quadrant + 1)));
}

/* For x from 0 to 1, by the difference from the nearest quarter. */
static Wide small_arctangent(Wide x) {
  int quarters = nearest_int(scale(x, 2));
  if (quarters) {
    Wide near = scale(from_int(quarters), -2);
    x = divide(subtract(x, near), add(one, multiply(x, near)));
  }
  Wide rest = multiply(x, series(with_sign(square(x), true), inverse_odds, 1, TERMS(11, 22)));
  return quarters ? add(arctangents[quarters - 1], rest) : rest;
}

static Float angle_of(Wide y, Wide x) {
  Wide angle = with_sign(y, false), across = with_sign(x, false);
  if (is_smaller(x, y))
    angle = subtract(half_pi, small_arctangent(divide(across, angle)));
  else if (y.significand)
    angle = small_arctangent(divide(angle, across));
  if (x.negative)
    angle = subtract(scale(half_pi, 1), angle);
  return narrow(with_sign(angle, y.negative));
}

Float M(atan2)(Float y, Float x) {
  if (isnan(x) || isnan(y))
    return x + y;
  if (isinf(x) || isinf(y)) {
    x = M(copysign)(isinf(x) != 0, x);
    y = M(copysign)(isinf(y) != 0, y);
  }
  return angle_of(widen(y), widen(x));
}

Float M(atan)(Float x) { return M(atan2)(x, 1); }

/* The square root of |1 - x^2|. */
static Wide other_side(Wide x) { return square_root(multiply(subtract(one, x), add(one, x))); }

Float M(asin)(Float x) {
  return M(fabs)(x) <= 1 ? angle_of(widen(x), other_side(magnitude(x))) : NAN;
}
Float M(acos)(Float x) {
  return M(fabs)(x) <= 1 ? angle_of(other_side(magnitude(x)), widen(x)) : NAN;
}

Float M(sinh)(Float x) {
  if (!isfinite(x))
    return x;
  Wide growth = wide_expm1(magnitude(x));
  return M(copysign)(narrow(scale(add(growth, divide(growth, add(growth, one))), -1)), x);
}

Float M(cosh)(Float x) {
  if (!isfinite(x))
    return M(fabs)(x);
  Wide power = exponential(magnitude(x), log2_e_parts);
  return narrow(scale(add(power, divide(one, power)), -1));
}

Float M(tanh)(Float x) {
  if (!isfinite(x))
    return isnan(x) ? x : M(copysign)(1, x);
  Wide growth = wide_expm1(scale(magnitude(x), 1));
  return M(copysign)(narrow(divide(growth, add(growth, scale(one, 1)))), x);
}

Float M(asinh)(Float x) {
  if (!isfinite(x))
    return x;
  Wide size = magnitude(x), squared = square(size);
  Wide excess = divide(squared, add(one, square_root(add(one, squared))));
  return M(copysign)(narrow(wide_log1p(add(size, excess))), x);
}

Float M(acosh)(Float x) {
  if (!(x > 1) || isinf(x))
    return x == 1 ? 0 : x < 1 ? NAN : x;
  Wide root = with_sign(other_side(widen(x)), false);
  return narrow(wide_log1p(add(subtract(widen(x), one), root)));
}

Float M(atanh)(Float x) {
  if (!(M(fabs)(x) < 1))
    return M(fabs)(x) == 1 ? M(copysign)(HUGE_VAL, x) : NAN;
  Wide size = magnitude(x);
  return M(copysign)(narrow(scale(wide_log1p(divide(scale(size, 1), subtract(one, size))), -1)), x);
}
