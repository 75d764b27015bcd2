/* The four operations, comparisons and integer conversions of one FORMAT. */

#define HELPER(operation, operands) PASTE(__##operation, FORMAT, operands)
#define BITS(real) REINTERPRET(Bits, real)
#define REAL(bits) REINTERPRET(Real, (Bits)(bits))

SHARED Bits F(add)(Bits large, Bits small) {
  if (F(magnitude)(large) < F(magnitude)(small)) {
    Bits other = large;
    large = small;
    small = other;
  }
  bool subtracts = (large ^ small) & SIGN;
  if (F(magnitude)(large) >= INFINITE) {
    if (F(is_nan)(large))
      return large | QUIET;
    return subtracts && F(magnitude)(small) == INFINITE ? DEFAULT_NAN : large;
  }
  if (!F(magnitude)(small))
    return F(magnitude)(large) ? large : large & small;
  int exponent, small_exponent;
  Bits sum = F(unpack)(large, &exponent), term = F(unpack)(small, &small_exponent);
  term = F(shift_sticky)(term, exponent - small_exponent);
  sum = subtracts ? sum - term : sum + term;
  if (!sum)
    return 0;
  if (!(sum >> (POINT - 1))) {
    int lowered = exponent;
    sum = F(normalize)(sum, &lowered);
    exponent = lowered;
  } else if (!(sum >> POINT)) {
    sum <<= 1;
    exponent--;
  }
  return F(pack)(large & SIGN, exponent, sum);
}

Real HELPER(add, 3)(Real left, Real right) { return REAL(F(add)(BITS(left), BITS(right))); }
Real HELPER(sub, 3)(Real left, Real right) { return REAL(F(add)(BITS(left), BITS(right) ^ SIGN)); }

/* A product with a special operand. */
SHARED Bits F(special_product)(Bits left, Bits right) {
  if (F(is_nan)(left) || F(is_nan)(right))
    return (F(is_nan)(left) ? left : right) | QUIET;
  bool has_zero = !F(magnitude)(left) || !F(magnitude)(right);
  bool has_infinity = F(magnitude)(left) == INFINITE || F(magnitude)(right) == INFINITE;
  if (has_zero && has_infinity)
    return DEFAULT_NAN;
  return ((left ^ right) & SIGN) | (has_infinity ? INFINITE : 0);
}

Real HELPER(mul, 3)(Real left_real, Real right_real) {
  Bits left = BITS(left_real), right = BITS(right_real), low;
  if (F(is_special)(left) || F(is_special)(right))
    return REAL(F(special_product)(left, right));
  int left_exponent, right_exponent;
  Bits high = F(multiply)(F(unpack)(left, &left_exponent) << 1,
                          F(unpack)(right, &right_exponent) << 1, &low);
  return REAL(F(pack)((left ^ right) & SIGN, left_exponent + right_exponent, high | (low != 0)));
}

/* Long division, with digits that the division of a word by half a word estimates. An estimate is
   never too high and less than 2 too low, so the remainder stays below twice the divisor. */
INLINE Bits F(divide_significands)(Bits remainder, Bits divisor) {
  enum {
    precision = FRACTION + 1,
    half_word = (WIDTH < WORD_BITS ? WIDTH : WORD_BITS) / 2,
    steps = (precision + 2 + half_word - 4) / (half_word - 3),
    digit_bits = (precision + 2 + steps - 1) / steps,
    scale = precision - half_word - digit_bits,
  };
  typedef typeof(__builtin_choose_expr(half_word == 16, (uint32_t)0, (uint64_t)0)) Word;
  Word top = (Word)(divisor >> (precision - half_word)) + 1;
  Bits quotient = 0;
  for (int step = 0; step < steps; step++) {
    Word digit = (Word)(remainder >> (scale > 0 ? scale : 0) << (scale < 0 ? -scale : 0)) / top;
    remainder = (remainder << digit_bits) - digit * divisor;
    quotient = (quotient << digit_bits) + digit;
  }
  if (remainder >= divisor) {
    remainder -= divisor;
    quotient++;
  }
  return quotient << (POINT + 1 - steps * digit_bits) | (remainder != 0);
}

Real HELPER(div, 3)(Real left_real, Real right_real) {
  Bits left = BITS(left_real), right = BITS(right_real);
  if (F(is_special)(left) || F(is_special)(right)) {
    bool is_zero_or_infinite = F(is_special)(right) && !F(is_nan)(right);
    return REAL(F(special_product)(left, is_zero_or_infinite ? right ^ INFINITE : right));
  }
  int left_exponent, right_exponent;
  Bits quotient = F(divide_significands)(F(unpack)(left, &left_exponent) >> GUARD,
                                         F(unpack)(right, &right_exponent) >> GUARD);
  return REAL(F(pack)((left ^ right) & SIGN, left_exponent - right_exponent - 1, quotient));
}

SHARED int F(compare)(Bits left, Bits right, int if_unordered) {
  if (F(is_nan)(left) || F(is_nan)(right))
    return if_unordered;
  if (left == right || !F(magnitude)(left | right))
    return 0;
  return (left < right) != ((left | right) >= SIGN) ? -1 : 1;
}

int HELPER(eq, 2)(Real left, Real right) { return F(compare)(BITS(left), BITS(right), 1); }
int HELPER(ne, 2)(Real left, Real right) { return F(compare)(BITS(left), BITS(right), 1); }
int HELPER(lt, 2)(Real left, Real right) { return F(compare)(BITS(left), BITS(right), 1); }
int HELPER(le, 2)(Real left, Real right) { return F(compare)(BITS(left), BITS(right), 1); }
int HELPER(gt, 2)(Real left, Real right) { return F(compare)(BITS(left), BITS(right), -1); }
int HELPER(ge, 2)(Real left, Real right) { return F(compare)(BITS(left), BITS(right), -1); }

int HELPER(unord, 2)(Real left, Real right) {
  return F(is_nan)(BITS(left)) || F(is_nan)(BITS(right));
}

/* A value beyond the integer's range gives the nearest end of that range. */
#define INTEGER_CONVERSIONS(mode)                                                                 \
  INLINE mode##_bits F(to_##mode)(Bits bits, mode##_bits limit) {                                 \
    int exponent = F(biased_exponent)(bits) - BIAS;                                               \
    if (exponent < 0)                                                                             \
      return 0;                                                                                   \
    if (exponent >= BITS_OF(limit) || exponent > BIAS)                                            \
      return limit;                                                                               \
    Bits significand = bits << (WIDTH - 1 - FRACTION) | SIGN;                                     \
    mode##_bits top = (mode##_bits)(significand >> EXCESS(Bits, limit)) << EXCESS(limit, Bits);   \
    top >>= BITS_OF(limit) - 1 - exponent;                                                        \
    return top < limit ? top : limit;                                                             \
  }                                                                                               \
                                                                                                  \
  mode##_signed PASTE(__fix, FORMAT, mode)(Real value) {                                          \
    bool negative = BITS(value) & SIGN;                                                           \
    mode##_bits magnitude = F(to_##mode)(BITS(value), ((mode##_bits) - 1 >> 1) + negative);       \
    return negative ? -magnitude : magnitude;                                                     \
  }                                                                                               \
                                                                                                  \
  mode##_bits PASTE(__fixuns, FORMAT, mode)(Real value) {                                         \
    return BITS(value) & SIGN ? 0 : F(to_##mode)(BITS(value), -1);                                \
  }                                                                                               \
                                                                                                  \
  SHARED Bits F(from_##mode)(mode##_bits magnitude, bool negative) {                              \
    if (!magnitude)                                                                               \
      return 0;                                                                                   \
    int shift = __builtin_clzg(magnitude);                                                        \
    magnitude <<= shift;                                                                          \
    return F(pack)(negative, BITS_OF(magnitude) - 2 - shift, ALIGN_TOP(Bits, magnitude));         \
  }                                                                                               \
                                                                                                  \
  Real PASTE(__float, mode, FORMAT)(mode##_signed value) {                                        \
    return REAL(F(from_##mode)(value < 0 ? -(mode##_bits)value : (mode##_bits)value, value < 0)); \
  }                                                                                               \
                                                                                                  \
  Real PASTE(__floatun, mode, FORMAT)(mode##_bits value) {                                        \
    return REAL(F(from_##mode)(value, false));                                                    \
  }

INTEGER_CONVERSIONS(si)
INTEGER_CONVERSIONS(di)
INTEGER_CONVERSIONS(ti)

#undef FORMAT
