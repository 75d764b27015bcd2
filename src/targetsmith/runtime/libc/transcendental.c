/* Exponentials, logarithms, powers, and circular and hyperbolic functions.

   Each reduces its argument and sums a Taylor series in Wide arithmetic, then rounds once to a
   double. The float and long double functions call those for double. */
#include "wide.h"

static const Wide one = {0x8000000000000000, 0, false};
static const Wide half_pi = {0xc90fdaa22168c235, 0, false};
static const Wide ln_2 = {0xb17217f7d1cf79ac, -1, false};
static const Wide log2_e = {0xb8aa3b295c17f0bc, 0, false};
static const Wide log10_2 = {0x9a209a84fbcff799, -2, false};

/* Logarithms to base 2 in two parts, of which the first has 11 bits, so that its product with a
   double is exact. */
static const Wide log2_e_parts[] = {{0xb8a0000000000000, 0, false},
                                    {0xa3b295c17f0bbbe8, -12, false}};
static const Wide log2_10_parts[] = {{0xd480000000000000, 1, false},
                                     {0xd3c25e68dc57f249, -10, false}};

/* Of 1/4, 2/4, 3/4 and 1. */
static const Wide arctangents[] = {
    {0xfadbafc96406eb15, -3, false},
    {0xed63382b0dda7b45, -2, false},
    {0xa4bc7d1934f70924, -1, false},
    {0xc90fdaa22168c235, -1, false},
};

/* The bits of 2/pi after the point. */
static const uint64_t two_over_pi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

#define OVER(divisor) (((1ULL << 63) + (divisor) / 2) / (divisor))

static const uint64_t inverse_factorials[] = {
    OVER(1),
    OVER(1),
    OVER(2),
    OVER(6),
    OVER(24),
    OVER(120),
    OVER(720),
    OVER(5040),
    OVER(40320),
    OVER(362880),
    OVER(3628800),
    OVER(39916800),
    OVER(479001600),
    OVER(6227020800),
    OVER(87178291200),
    OVER(1307674368000),
    OVER(20922789888000),
    OVER(355687428096000),
    OVER(6402373705728000),
    OVER(121645100408832000),
    OVER(2432902008176640000),
};

static const uint64_t inverse_odds[] = {
    OVER(1),  OVER(3),  OVER(5),  OVER(7),  OVER(9),  OVER(11), OVER(13),
    OVER(15), OVER(17), OVER(19), OVER(21), OVER(23), OVER(25),
};

/* 2 to a power of 2^HUGE_ORDER is beyond the range of a double, and fits a 16-bit int. */
enum { HUGE_ORDER = 12 };

static Wide square(Wide x) { return multiply(x, x); }
static Wide magnitude(double x) { return with_sign(widen(x), false); }

/* e^x - 1, for |x| up to (ln 2)/2. */
static Wide small_expm1(Wide x) { return multiply(x, series(x, inverse_factorials + 1, 1, 15)); }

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

static double infinite_power(double x) { return x < 0 ? 0 : x; }

double exp(double x) {
  return isfinite(x) ? narrow(exponential(widen(x), log2_e_parts)) : infinite_power(x);
}

double exp10(double x) {
  return isfinite(x) ? narrow(exponential(widen(x), log2_10_parts)) : infinite_power(x);
}

double exp2(double x) {
  return isfinite(x) ? narrow(power_of_two(widen(x), from_int(0))) : infinite_power(x);
}

double expm1(double x) { return isfinite(x) ? narrow(wide_expm1(widen(x))) : x < 0 ? -1 : x; }

/* ln(1 + x) as 2 atanh(x / (2 + x)), for 1 + x between the square roots of 1/2 and 2. */
static Wide small_log1p(Wide x) {
  Wide ratio = divide(x, add(scale(one, 1), x));
  return scale(multiply(ratio, series(square(ratio), inverse_odds, 1, 13)), 1);
}

/* ln(x / 2^whole), with `whole` chosen so that it is least. */
static Wide split_logarithm(Wide x, int *whole) {
  const unsigned root_2 = 0xb505;
  *whole = x.exponent + (x.significand >> 48 >= root_2);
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

static bool has_logarithm(double x) { return x > 0 && isfinite(x); }
static double special_logarithm(double x) { return x == 0 ? -HUGE_VAL : x < 0 ? NAN : x; }

double log(double x) {
  return has_logarithm(x) ? narrow(wide_log(widen(x))) : special_logarithm(x);
}

double log2(double x) {
  return has_logarithm(x) ? narrow(wide_log2(widen(x))) : special_logarithm(x);
}

double log10(double x) {
  return has_logarithm(x) ? narrow(multiply(wide_log2(widen(x)), log10_2)) : special_logarithm(x);
}

double log1p(double x) {
  if (x == 0)
    return x;
  return has_logarithm(1 + x) ? narrow(wide_log1p(widen(x))) : special_logarithm(1 + x);
}

double pow(double x, double y) {
  if (x == 1 || y == 0)
    return 1;
  if (isnan(x) || isnan(y))
    return x + y;
  bool is_integer = trunc(y) == y;
  bool negative = signbit(x) && is_integer && trunc(y / 2) != y / 2;
  if (x == 0 || isinf(x) || isinf(y)) {
    double result = x == -1 ? 1 : (fabs(x) > 1) == (y > 0) ? HUGE_VAL : 0;
    return negative ? -result : result;
  }
  if (x < 0 && !is_integer)
    return NAN;
  int whole;
  Wide rest = multiply(split_logarithm(widen(x), &whole), log2_e), power = widen(y);
  Wide result = power_of_two(multiply(power, from_int(whole)), multiply(power, rest));
  return narrow(with_sign(result, negative));
}

double cbrt(double x) {
  if (x == 0 || !isfinite(x))
    return x;
  Wide value = widen(x);
  int third = value.exponent / 3;
  Wide logarithm = divide(wide_log2(scale(value, -3 * third)), from_int(3));
  return narrow(with_sign(power_of_two(from_int(third), logarithm), value.negative));
}

double hypot(double x, double y) {
  if (!isfinite(x) || !isfinite(y))
    return isinf(x) || isinf(y) ? HUGE_VAL : x + y;
  return narrow(square_root(add(square(widen(x)), square(widen(y)))));
}

/* 64 bits of 2/pi, after skipping `offset` of those behind the point. */
static uint64_t two_over_pi_at(int offset) {
  if (offset < 0)
    return offset > -64 ? two_over_pi[0] >> -offset : 0;
  const uint64_t *word = two_over_pi + offset / 64;
  return word[0] << offset % 64 | word[1] >> 1 >> (63 - offset % 64);
}

/* x less the nearest multiple of pi/2, by Payne and Hanek's method: of the bits of 2/pi, only 192
   matter to x * 2/pi modulo 4. */
static Wide reduce_angle(Wide x, unsigned *quadrant) {
  *quadrant = 0;
  if (x.exponent < -1 || !x.significand)
    return x;
  int offset = x.exponent - 65;
  uint64_t low, middle, carried = full_product(x.significand, two_over_pi_at(offset + 128), &low);
  uint64_t high = full_product(x.significand, two_over_pi_at(offset + 64), &middle);
  middle += carried;
  high += x.significand * two_over_pi_at(offset) + (middle < carried);
  bool overshoots = high >> 61 & 1;
  *quadrant = (high >> 62) + overshoots;
  if (x.negative)
    *quadrant = -*quadrant;
  if (overshoots)
    high = ~high, middle = ~middle;
  Wide turns = add(make(high << 2 | middle >> 62, -1, false), make(middle << 2, -65, false));
  return with_sign(multiply(turns, half_pi), overshoots != x.negative);
}

/* sin(x + quadrant * pi/2), for |x| up to pi/4. */
static Wide sine(Wide x, unsigned quadrant) {
  Wide step = with_sign(square(x), true);
  Wide result = quadrant & 1 ? series(step, inverse_factorials, 2, 11)
                             : multiply(x, series(step, inverse_factorials + 1, 2, 10));
  return with_sign(result, result.negative != (quadrant >> 1 & 1));
}

static double shifted_sine(double x, unsigned shift) {
  if (!isfinite(x))
    return x - x;
  unsigned quadrant;
  Wide angle = reduce_angle(widen(x), &quadrant);
  return narrow(sine(angle, quadrant + shift));
}

double sin(double x) { return shifted_sine(x, 0); }
double cos(double x) { return shifted_sine(x, 1); }

double tan(double x) {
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
  Wide rest = multiply(x, series(with_sign(square(x), true), inverse_odds, 1, 11));
  return quarters ? add(arctangents[quarters - 1], rest) : rest;
}

static double angle_of(Wide y, Wide x) {
  Wide angle = with_sign(y, false), across = with_sign(x, false);
  if (is_smaller(x, y))
    angle = subtract(half_pi, small_arctangent(divide(across, angle)));
  else if (y.significand)
    angle = small_arctangent(divide(angle, across));
  if (x.negative)
    angle = subtract(scale(half_pi, 1), angle);
  return narrow(with_sign(angle, y.negative));
}

double atan2(double y, double x) {
  if (isnan(x) || isnan(y))
    return x + y;
  if (isinf(x) || isinf(y)) {
    x = copysign(isinf(x) != 0, x);
    y = copysign(isinf(y) != 0, y);
  }
  return angle_of(widen(y), widen(x));
}

double atan(double x) { return atan2(x, 1); }

/* The square root of |1 - x^2|. */
static Wide other_side(Wide x) { return square_root(multiply(subtract(one, x), add(one, x))); }

double asin(double x) { return fabs(x) <= 1 ? angle_of(widen(x), other_side(magnitude(x))) : NAN; }
double acos(double x) { return fabs(x) <= 1 ? angle_of(other_side(magnitude(x)), widen(x)) : NAN; }

double sinh(double x) {
  if (!isfinite(x))
    return x;
  Wide growth = wide_expm1(magnitude(x));
  return copysign(narrow(scale(add(growth, divide(growth, add(growth, one))), -1)), x);
}

double cosh(double x) {
  if (!isfinite(x))
    return fabs(x);
  Wide power = exponential(magnitude(x), log2_e_parts);
  return narrow(scale(add(power, divide(one, power)), -1));
}

double tanh(double x) {
  if (!isfinite(x))
    return isnan(x) ? x : copysign(1, x);
  Wide growth = wide_expm1(scale(magnitude(x), 1));
  return copysign(narrow(divide(growth, add(growth, scale(one, 1)))), x);
}

double asinh(double x) {
  if (!isfinite(x))
    return x;
  Wide size = magnitude(x), squared = square(size);
  Wide excess = divide(squared, add(one, square_root(add(one, squared))));
  return copysign(narrow(wide_log1p(add(size, excess))), x);
}

double acosh(double x) {
  if (!(x > 1) || isinf(x))
    return x == 1 ? 0 : x < 1 ? NAN : x;
  Wide root = with_sign(other_side(widen(x)), false);
  return narrow(wide_log1p(add(subtract(widen(x), one), root)));
}

double atanh(double x) {
  if (!(fabs(x) < 1))
    return fabs(x) == 1 ? copysign(HUGE_VAL, x) : NAN;
  Wide size = magnitude(x);
  return copysign(narrow(scale(wide_log1p(divide(scale(size, 1), subtract(one, size))), -1)), x);
}

#define UNARY(name)                          \
  float name##f(float x) { return name(x); } \
  long double name##l(long double x) { return name(x); }

#define BINARY(name)                                     \
  float name##f(float x, float y) { return name(x, y); } \
  long double name##l(long double x, long double y) { return name(x, y); }

UNARY(exp)
UNARY(exp2)
UNARY(exp10)
UNARY(expm1)
UNARY(cbrt)
UNARY(log)
UNARY(log2)
UNARY(log10)
UNARY(log1p)
UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(asin)
UNARY(acos)
UNARY(atan)
UNARY(sinh)
UNARY(cosh)
UNARY(tanh)
UNARY(asinh)
UNARY(acosh)
UNARY(atanh)
BINARY(pow)
BINARY(hypot)
BINARY(atan2)
