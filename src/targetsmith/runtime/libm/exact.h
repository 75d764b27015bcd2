/* The exact functions of one type, Float, which has FORMAT and whose names end in SUFFIX.

   They work on bit patterns, since a code generator turns float operations into calls to them. */

#define M(name) PASTE(name, SUFFIX, )
#define BITS(value) REINTERPRET(Bits, value)
#define FLOAT(bits) REINTERPRET(Float, (Bits)(bits))

Float M(fabs)(Float x) { return FLOAT(F(magnitude)(BITS(x))); }
Float M(copysign)(Float x, Float y) { return FLOAT(F(magnitude)(BITS(x)) | (BITS(y) & SIGN)); }
Float M(nan)(const char *payload) { return FLOAT(DEFAULT_NAN); }

static Bits M(round_bits)(Bits bits, Rounding rounding) {
  int exponent = F(biased_exponent)(bits) - BIAS;
  if (exponent >= FRACTION || !F(magnitude)(bits))
    return bits;
  bool grows = rounding == (bits & SIGN ? DOWN : UP);
  if (exponent < 0) {
    bool is_half = F(magnitude)(bits) == UNIT - HIDDEN;
    grows |= exponent == -1 && (rounding == TIES_AWAY || (rounding == TIES_TO_EVEN && !is_half));
    return (bits & SIGN) | (grows ? UNIT : 0);
  }
  Bits unit = HIDDEN >> exponent;
  if (grows)
    bits += unit - 1;
  else if (rounding >= TIES_AWAY)
    bits += unit / 2 - (rounding == TIES_TO_EVEN && !(bits & unit));
  return bits & -unit;
}

Float M(trunc)(Float x) { return FLOAT(M(round_bits)(BITS(x), TOWARD_ZERO)); }
Float M(floor)(Float x) { return FLOAT(M(round_bits)(BITS(x), DOWN)); }
Float M(ceil)(Float x) { return FLOAT(M(round_bits)(BITS(x), UP)); }
Float M(round)(Float x) { return FLOAT(M(round_bits)(BITS(x), TIES_AWAY)); }
Float M(roundeven)(Float x) { return FLOAT(M(round_bits)(BITS(x), TIES_TO_EVEN)); }
Float M(rint)(Float x) { return FLOAT(M(round_bits)(BITS(x), current_rounding())); }
Float M(nearbyint)(Float x) { return M(rint)(x); }
long M(lround)(Float x) { return M(round)(x); }
long M(lrint)(Float x) { return M(rint)(x); }
long long M(llround)(Float x) { return M(round)(x); }
long long M(llrint)(Float x) { return M(rint)(x); }

Float M(modf)(Float x, Float *whole) {
  *whole = M(trunc)(x);
  return M(copysign)(F(magnitude)(BITS(x)) == INFINITE ? 0 : x - *whole, x);
}

/* For numbers, with -0 below +0. */
INLINE bool M(is_below)(Bits x, Bits y) { return (x | y) & SIGN ? x > y : x < y; }

Float M(fmin)(Float x, Float y) {
  return F(is_nan)(BITS(y)) || (!F(is_nan)(BITS(x)) && M(is_below)(BITS(x), BITS(y))) ? x : y;
}

Float M(fmax)(Float x, Float y) {
  return F(is_nan)(BITS(y)) || (!F(is_nan)(BITS(x)) && M(is_below)(BITS(y), BITS(x))) ? x : y;
}

Float M(fdim)(Float x, Float y) { return x <= y ? 0 : x - y; }

Float M(nextafter)(Float x, Float y) {
  Bits from = BITS(x), to = BITS(y);
  if (F(is_nan)(from) || F(is_nan)(to))
    return FLOAT(DEFAULT_NAN);
  if (from == to || !F(magnitude)(from | to))
    return y;
  if (!F(magnitude)(from))
    return FLOAT((to & SIGN) | 1);
  return FLOAT(M(is_below)(from, to) == !(from & SIGN) ? from + 1 : from - 1);
}

Float M(nexttoward)(Float x, long double y) {
  return x == y || isnan(y) ? y : M(nextafter)(x, x < y ? HUGE_VAL : -HUGE_VAL);
}

Float M(frexp)(Float x, int *exponent) {
  *exponent = 0;
  if (F(is_special)(BITS(x)))
    return x;
  Bits significand = F(unpack)(BITS(x), exponent);
  ++*exponent;
  return FLOAT(F(pack)(BITS(x) & SIGN, -1, significand));
}

Float M(scalbln)(Float x, long amount) {
  const long limit = 3L * BIAS;
  int exponent;
  if (F(is_special)(BITS(x)))
    return x;
  Bits significand = F(unpack)(BITS(x), &exponent);
  exponent += amount > limit ? limit : amount < -limit ? -limit : amount;
  return FLOAT(F(pack)(BITS(x) & SIGN, exponent, significand));
}

Float M(scalbn)(Float x, int amount) { return M(scalbln)(x, amount); }
Float M(ldexp)(Float x, int amount) { return M(scalbln)(x, amount); }

int M(ilogb)(Float x) {
  int exponent;
  if (F(is_special)(BITS(x)))
    return F(magnitude)(BITS(x)) == INFINITE ? INT_MAX : FP_ILOGB0;
  F(unpack)(BITS(x), &exponent);
  return exponent;
}

Float M(logb)(Float x) {
  if (!F(is_special)(BITS(x)))
    return M(ilogb)(x);
  return F(magnitude)(BITS(x)) ? M(fabs)(x) : FLOAT(SIGN | INFINITE);
}

/* The remainder of x / y, with the quotient rounded toward zero or to the nearest integer. The
   lowest bits of its magnitude are left in `quotient`. */
static Bits M(remainder_bits)(Bits x, Bits y, bool to_nearest, unsigned *quotient) {
  *quotient = 0;
  if (F(magnitude)(x) >= INFINITE || F(is_nan)(y) || !F(magnitude)(y))
    return DEFAULT_NAN;
  if (F(is_special)(x) || F(is_special)(y))
    return x;
  int exponent, divisor_exponent;
  Bits rest = F(unpack)(x, &exponent) >> 1, divisor = F(unpack)(y, &divisor_exponent) >> 1;
  bool negative = x & SIGN, is_odd = false;
  if (exponent < divisor_exponent - 1)
    return x;
  if (exponent < divisor_exponent)
    rest >>= 1;
  for (; exponent >= divisor_exponent; exponent--) {
    is_odd = rest >= divisor;
    *quotient = *quotient << 1 | is_odd;
    if (is_odd)
      rest -= divisor;
    if (exponent > divisor_exponent)
      rest <<= 1;
  }
  if (to_nearest && 2 * rest + is_odd > divisor) {
    rest = divisor - rest;
    ++*quotient;
    negative = !negative;
  }
  if (!rest)
    return x & SIGN;
  rest = F(normalize)(rest, &divisor_exponent);
  return F(pack)(negative, divisor_exponent + 1, rest);
}

Float M(fmod)(Float x, Float y) {
  return FLOAT(M(remainder_bits)(BITS(x), BITS(y), false, &(unsigned){0}));
}

Float M(remquo)(Float x, Float y, int *quotient) {
  unsigned low;
  Bits rest = M(remainder_bits)(BITS(x), BITS(y), true, &low);
  *quotient = (BITS(x) ^ BITS(y)) & SIGN ? -(int)(low & 7) : (int)(low & 7);
  return FLOAT(rest);
}

Float M(remainder)(Float x, Float y) { return M(remquo)(x, y, &(int){0}); }

/* The driver takes these in place of the functions below where they compile to instructions. */
Float M(__native_sqrt)(Float x) { return __builtin_elementwise_sqrt(x); }
Float M(__native_fma)(Float x, Float y, Float z) { return __builtin_elementwise_fma(x, y, z); }

/* One bit of the root at a time. */
Float M(sqrt)(Float x) {
  if (!F(magnitude)(BITS(x)) || BITS(x) == INFINITE || F(is_nan)(BITS(x)))
    return x;
  if (BITS(x) & SIGN)
    return FLOAT(DEFAULT_NAN);
  int exponent;
  Bits rest = F(unpack)(BITS(x), &exponent) >> (GUARD - 1), twice_root = 0;
  if (exponent & 1)
    rest <<= 1;
  for (Bits bit = HIDDEN << 1; bit; bit >>= 1, rest <<= 1)
    if (rest >= twice_root + bit) {
      rest -= twice_root + bit;
      twice_root += bit << 1;
    }
  return FLOAT(F(pack)(false, exponent >> 1, twice_root << (GUARD - 2) | (rest != 0)));
}

/* An integer of twice the width. */
typedef struct {
  Bits high, low;
} M(Pair);

static void M(shift_pair)(M(Pair) * pair, int amount) {
  if (amount >= WIDTH) {
    pair->low = F(shift_sticky)(pair->high, amount - WIDTH) | (pair->low != 0);
    pair->high = 0;
  } else if (amount) {
    pair->low = pair->high << (WIDTH - amount) | F(shift_sticky)(pair->low, amount);
    pair->high >>= amount;
  }
}

INLINE void M(negate_pair)(M(Pair) * pair) {
  pair->high = -pair->high - (pair->low != 0);
  pair->low = -pair->low;
}

Float M(fma)(Float x, Float y, Float z) {
  if (F(is_special)(BITS(x)) || F(is_special)(BITS(y)))
    return x * y + z;
  if (F(is_special)(BITS(z)))
    return F(magnitude)(BITS(z)) ? z : x * y;
  int exponent, y_exponent, z_exponent;
  M(Pair) sum, addend = {F(unpack)(BITS(z), &z_exponent) >> 2, 0};
  sum.high = F(multiply)(F(unpack)(BITS(x), &exponent), F(unpack)(BITS(y), &y_exponent), &sum.low);
  exponent += y_exponent;
  if (exponent < z_exponent) {
    M(shift_pair)(&sum, z_exponent - exponent);
    exponent = z_exponent;
  } else {
    M(shift_pair)(&addend, exponent - z_exponent);
  }
  bool negative = (BITS(x) ^ BITS(y)) & SIGN;
  if (negative != (BITS(z) >= SIGN))
    M(negate_pair)(&addend);
  sum.low += addend.low;
  sum.high += addend.high + (sum.low < addend.low);
  if (sum.high & SIGN) {
    M(negate_pair)(&sum);
    negative = !negative;
  }
  if (!sum.high && !sum.low)
    return 0;
  for (; !(sum.high >> POINT); exponent--) {
    sum.high = sum.high << 1 | sum.low >> (WIDTH - 1);
    sum.low <<= 1;
  }
  return FLOAT(F(pack)(negative, exponent + 2, sum.high | (sum.low != 0)));
}

#undef Float
#undef SUFFIX
#undef FORMAT
