/* IEEE 754 arithmetic for the native engine, on formats of up to 64 bits. It follows engine.h and
   the numbers of operations, rounding modes and flags.

   Nearly every operation rounds to nearest, gives an ordinary number, and finds the inexact flag
   already raised. It then raises nothing new, and the host's own instruction does it. The rest is
   done with integers, as ieee.py does it; a stencil leaves that to its handler. */

#define FRACTION(width) ((width) == 64 ? 52 : (width) == 32 ? 23 : 10)
#define SIGN(width) (1ull << ((width) - 1))
#define SMALLEST_NORMAL(width) (1ull << FRACTION(width))
#define INFINITE(width) (SIGN(width) - SMALLEST_NORMAL(width))
#define QUIET(width) (INFINITE(width) | SMALLEST_NORMAL(width) >> 1)
#define MAGNITUDE(bits, width) ((bits) & (SIGN(width) - 1))
#define BIAS(width) ((1 << ((width) - FRACTION(width) - 2)) - 1)
#define MULTIPLIES(operation) (operation == FMUL || operation == FMA)
#define FROM_INTEGER(operation) (operation == SINT_TO_FP || operation == UINT_TO_FP)
#define TO_INTEGER(operation) (operation == FP_TO_SINT || operation == FP_TO_UINT)

INLINE i64 with_sign(u64 bits, int width) { return (i64)(bits << (64 - width)) >> (64 - width); }

/*--- On the host's unit ------------------------------------------------------------------------*/

#define CAST __builtin_bit_cast
INLINE double as_number(u64 bits, int width) {
  __asm__("" : "+r"(bits)); /* a stencil cannot have a constant float, such as an unboxed NaN */
  return width == 32 ? CAST(float, (unsigned)bits) : CAST(double, bits);
}
/* A double has room enough that rounding to it first does not change a float's result. */
INLINE u64 as_bits(double number, int width) {
  return width == 32 ? CAST(unsigned, (float)number) : CAST(u64, number);
}

#if __x86_64__
#define FUSE(suffix, a, b, c) ({ \
  auto sum = c; __asm__("vfmadd231" suffix " %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b)); sum; })
#else
#define FUSE(suffix, a, b, c) __builtin_elementwise_fma(a, b, c)
#endif

/* Whether two numbers are so short, and their product so large, that it needs no rounding. */
INLINE _Bool multiply_exactly(u64 a, u64 b, int width) {
  double x = as_number(a, width), y = as_number(b, width);
  u64 low_digits = (2ull << FRACTION(width) / 2) - 1;
  return !x || !y || !((a | b) & low_digits) && __builtin_fabs(x * y) > 0x1p-1000;
}

/* Finds the plainest exact results, as programs have that count with floats and never round. */
INLINE _Bool is_exact(int operation, int to, int from, u64 result, u64 a, u64 b, u64 c) {
  double r = as_number(result, to), x = as_number(a, from), y = as_number(b, from);
  if (MULTIPLIES(operation) && !multiply_exactly(a, b, from)) return 0;
  switch (operation) {
    case FMUL: return 1;
    case FMA: x *= y, y = as_number(c, from); [[fallthrough]];
    case FADD: return r - x == y && r - y == x;
    case FSUB: return r - x == -y && r + y == x;
    case FDIV: return multiply_exactly(result, b, from) && r * y == x;
    case FPROUND: return r == x;
  }
  return 0;
}

INLINE _Bool on_host(int operation, int to, int from, int mode, int flags, u64 *result,
                     u64 a, u64 b, u64 c) {
  _Bool is_usual = mode == NEAREST_EVEN && flags & INEXACT, is_safe_if_tiny = 1;
  if (!FROM_INTEGER(operation) && from == 16 || !TO_INTEGER(operation) && to == 16) return 0;
  if (FROM_INTEGER(operation)) {
    i64 whole = operation == SINT_TO_FP ? with_sign(a, from) : a;
    *result = to == 32 ? CAST(unsigned, (float)whole) : CAST(u64, (double)whole);
    if (operation == UINT_TO_FP && whole < 0) return 0;
    return whole + 2 * SMALLEST_NORMAL(to) <= 4 * SMALLEST_NORMAL(to) || is_usual;
  }
  double x = as_number(a, from), y = as_number(b, from), z = as_number(c, from);
  if (TO_INTEGER(operation)) {
    u64 limit = (u64)(BIAS(from) + to - (operation == FP_TO_SINT || to == 64)) << FRACTION(from);
    if ((operation == FP_TO_SINT ? MAGNITUDE(a, from) : a) >= limit) return 0;
    *result = (i64)x;
    return mode == TOWARD_ZERO && flags & INEXACT || (i64)x == x;
  }
  switch (operation) {
    case FADD: *result = as_bits(x + y, to); break;
    case FSUB: *result = as_bits(x - y, to); break;
    case FMUL: *result = as_bits(x * y, to); is_safe_if_tiny = 0; break;
    case FDIV: *result = as_bits(x / y, to); is_safe_if_tiny = 0; break;
    case FSQRT: *result = as_bits(__builtin_sqrt(x), to); break;
    case FPEXTEND: *result = as_bits(x, to); is_usual = 1; break;
    case FPROUND: *result = as_bits(x, to); is_safe_if_tiny = 0; break;
    case FINTEGRAL: return 0;
    case FMA:
      if (!HOST_FUSES) return 0;
      *result = to == 32 ? CAST(unsigned, FUSE("ss", (float)x, (float)y, (float)z))
                         : CAST(u64, FUSE("sd", x, y, z));
      is_safe_if_tiny = 0;
  }
  u64 exponent = MAGNITUDE(*result, to) >> FRACTION(to), highest = 2 * BIAS(to);
  if (RARELY(!is_usual))
    if (STENCILS || mode != NEAREST_EVEN || !is_exact(operation, to, from, *result, a, b, c))
      return 0;
  if (is_safe_if_tiny) return exponent <= highest;
  if (!RARELY(exponent - 2 > highest - 2)) return 1;
  _Bool has_zero = !MAGNITUDE(a, from) || MULTIPLIES(operation) && !MAGNITUDE(b, from);
  return has_zero && exponent <= highest;
}

#if STENCILS
#define IN_SOFTWARE(result, flags, ...) HAND_OVER()
#else
#define IN_SOFTWARE(result, flags, ...) \
  { m->raised = 0; result = in_software(&m->raised, __VA_ARGS__); flags |= m->raised; }

/*--- With integers -----------------------------------------------------------------------------*/

#define APART static __attribute__((noinline))

struct number { u128 significand; int exponent; _Bool sign, is_infinite; };

INLINE int leading_bit(u128 value) { return 127 - __builtin_clzg(value); }
INLINE _Bool is_zero(struct number x) { return !x.significand && !x.is_infinite; }
INLINE _Bool is_nearest(int mode) { return mode == NEAREST_EVEN || mode == NEAREST_AWAY; }
INLINE _Bool is_outward(struct number x, int mode) { return mode == (x.sign ? DOWNWARD : UPWARD); }

/* The same number, with its leading bit at this position. */
INLINE struct number raised_to(struct number x, int position) {
  int count = x.significand ? position - leading_bit(x.significand) : 0;
  x.significand <<= count, x.exponent -= count;
  return x;
}

/* A NaN reads as an infinity. */
APART struct number unpack(u64 bits, int width) {
  u64 magnitude = MAGNITUDE(bits, width), steps = magnitude >> FRACTION(width);
  _Bool sign = bits != magnitude;
  if (magnitude >= INFINITE(width)) return (struct number){0, 0, sign, 1};
  steps -= steps != 0;
  int exponent = steps + 1 - BIAS(width) - FRACTION(width);
  return raised_to((struct number){magnitude - (steps << FRACTION(width)), exponent, sign}, 52);
}

/* The magnitude as a rounded multiple of 2 ** unit. */
APART u128 shift(struct number x, int unit, int mode, u64 *flags) {
  int count = unit - x.exponent;
  if (count <= 0) return x.significand << -count;
  if (count > 127) x.significand = x.significand != 0, count = 2;
  u128 kept = x.significand >> count, rest = x.significand - (kept << count);
  if (rest) *flags |= INEXACT;
  if (!is_nearest(mode)) return kept + (rest && is_outward(x, mode));
  return kept + (rest + (mode == NEAREST_AWAY || kept & 1) > (u128)1 << (count - 1));
}

APART u64 rounded(struct number x, int width, int mode, u64 *flags) {
  u64 sign = x.sign ? SIGN(width) : 0;
  if (!x.significand) return sign | (x.is_infinite ? INFINITE(width) : 0);
  int fraction = FRACTION(width), lowest = 1 - BIAS(width);
  int leading = x.exponent + leading_bit(x.significand);
  int exponent = leading < lowest ? lowest : leading;
  u64 magnitude = (u64)(exponent - lowest) << fraction;
  magnitude += shift(x, exponent - fraction, mode, flags);
  if (magnitude >= INFINITE(width)) {
    *flags |= OVERFLOW | INEXACT;
    return sign | INFINITE(width) - !(is_nearest(mode) || is_outward(x, mode));
  }
  if (*flags && leading < lowest)
    if (leading + (int)(shift(x, leading - fraction, mode, flags) >> (fraction + 1)) < lowest)
      *flags |= UNDERFLOW;
  return sign | magnitude;
}

INLINE u64 to_integer(struct number x, int width, _Bool is_signed, int mode, u64 *flags) {
  u64 most = ~0ull >> (64 - width) >> is_signed;
  if (x.sign) most = is_signed ? most + 1 : 0;
  u128 size = x.is_infinite || x.exponent > 64 ? ~(u128)0 : shift(x, 0, mode, flags);
  if (size > most) size = most, *flags = INVALID;
  return x.sign ? -size : size;
}

/* Of numbers that are not opposite infinities. */
INLINE struct number sum(struct number x, struct number y, int mode) {
  if (x.is_infinite || is_zero(y) && !is_zero(x)) return x;
  if (y.is_infinite || is_zero(x) && !is_zero(y)) return y;
  x = raised_to(x, 125), y = raised_to(y, 125);
  if (x.exponent != y.exponent ? x.exponent < y.exponent : x.significand < y.significand) {
    struct number smaller = x;
    x = y, y = smaller;
  }
  int count = x.exponent - y.exponent < 127 ? x.exponent - y.exponent : 127;
  u128 part = y.significand >> count;
  part |= part << count != y.significand;
  x.significand += x.sign == y.sign ? part : -part;
  if (!x.significand && x.sign != y.sign) x.sign = mode == DOWNWARD;
  return x;
}

/* Of finite numbers, the second not zero: long division, by ten bits at a time. */
INLINE struct number quotient(struct number x, struct number y) {
  u64 whole = 0, rest = x.significand, divisor = y.significand;
  for (int round = 0; round < 6; round++)
    rest <<= 10, whole = (whole << 10) + rest / divisor, rest %= divisor;
  return (struct number){whole | (rest != 0), x.exponent - y.exponent - 60, x.sign != y.sign};
}

INLINE struct number root(struct number x) {
  int scale = 60 + (x.exponent & 1);
  u128 square = x.significand << scale;
  u64 whole = 0;
  for (u64 bit = 1ull << 56; bit; bit >>= 1)
    if ((u128)(whole | bit) * (whole | bit) <= square) whole |= bit;
  x.significand = whole | ((u128)whole * whole != square), x.exponent = (x.exponent - scale) / 2;
  return x;
}

/* `*flags` starts as zero, and operands that the operation lacks are zero. */
APART __attribute__((preserve_most)) u64
in_software(u64 *flags, int operation, int to, int from, int mode, u64 a, u64 b, u64 c) {
  if (FROM_INTEGER(operation)) {
    _Bool sign = operation == SINT_TO_FP && with_sign(a, from) < 0;
    return rounded((struct number){sign ? -(u64)with_sign(a, from) : a, 0, sign}, to, mode, flags);
  }
  struct number x = unpack(a, from), y = unpack(b, from), z = unpack(c, from);
  u64 sizes[] = {MAGNITUDE(a, from), MAGNITUDE(b, from), MAGNITUDE(c, from)};
  _Bool has_nan = 0, multiplies = MULTIPLIES(operation);
  for (int n = 0; n < 3; n++)
    if (sizes[n] > INFINITE(from)) has_nan = 1, *flags |= sizes[n] < QUIET(from) ? INVALID : 0;
  if (TO_INTEGER(operation)) {
    x.sign &= !has_nan;
    return to_integer(x, to, operation == FP_TO_SINT, mode, flags);
  }
  if (multiplies && !(sizes[0] && sizes[1]) && sizes[0] + sizes[1] == INFINITE(from)) goto invalid;
  if (has_nan) return QUIET(to);
  if (multiplies) {
    x.significand *= y.significand, x.exponent += y.exponent;
    x.sign ^= y.sign, x.is_infinite |= y.is_infinite;
    y = z;
  }
  if (operation == FADD || operation == FSUB || operation == FMA) {
    y.sign ^= operation == FSUB;
    if (x.is_infinite && y.is_infinite && x.sign != y.sign) goto invalid;
    x = sum(x, y, mode);
  } else if (operation == FDIV) {
    if (!x.significand && !y.significand && x.is_infinite == y.is_infinite) goto invalid;
    if (x.significand && is_zero(y)) *flags = DIVISION_BY_ZERO;
    if (x.significand && y.significand) x = quotient(x, y);
    else x = (struct number){0, 0, x.sign != y.sign, x.is_infinite || is_zero(y)};
  } else if (operation == FSQRT) {
    if (x.sign && !is_zero(x)) goto invalid;
    x = root(x);
  } else if (operation == FINTEGRAL && x.exponent < 0) {
    x.significand = shift(x, 0, mode, flags), x.exponent = 0;
  }
  return rounded(x, to, mode, flags);
invalid:
  *flags = INVALID;
  return QUIET(to);
}
#endif

#define FLOAT(result, flags, operation, to, from, mode, ...) { \
  u64 bits; \
  if (RARELY(!on_host(operation, to, from, mode, flags, &bits, __VA_ARGS__))) \
    IN_SOFTWARE(bits, flags, operation, to, from, mode, __VA_ARGS__) \
  result = bits; }
