/* Unpacking, rounding and long multiplication for one FORMAT. Rounding is to nearest, ties to even.

   An unpacked number is significand * 2^(exponent - POINT). A *sticky* lowest bit stands for any
   nonzero bits that were shifted out. */

INLINE Bits F(magnitude)(Bits bits) { return bits & (SIGN - 1); }
INLINE bool F(is_nan)(Bits bits) { return F(magnitude)(bits) > INFINITE; }
INLINE int F(biased_exponent)(Bits bits) { return F(magnitude)(bits) >> FRACTION; }

/* Whether it is zero, infinite or not a number. */
INLINE bool F(is_special)(Bits bits) { return (Bits)(F(magnitude)(bits) - 1) >= INFINITE - 1; }

INLINE Bits F(shift_sticky)(Bits value, int amount) {
  if (amount >= WIDTH)
    return value != 0;
  Bits kept = value >> amount;
  return kept | ((Bits)(kept << amount) != value);
}

/* Moves the leading one of a value below 2^(POINT + 1) to POINT. */
SHARED Bits F(normalize)(Bits significand, int *exponent) {
  int shift = __builtin_clzg(significand) - 1;
  *exponent -= shift;
  return significand << shift;
}

/* For a number that is not special. */
INLINE Bits F(unpack)(Bits bits, int *exponent) {
  int biased = F(biased_exponent)(bits), lowest = 1 - BIAS;
  Bits significand = (bits & (HIDDEN - 1)) << GUARD;
  if (__builtin_expect(biased == 0, 0)) {
    significand = F(normalize)(significand, &lowest);
    *exponent = lowest;
    return significand;
  }
  *exponent = biased - BIAS;
  return significand | ONE << POINT;
}

/* The leading one may be at POINT or just above it. */
SHARED Bits F(pack)(bool negative, int exponent, Bits significand) {
  Bits sign = negative ? SIGN : 0;
  if (significand & SIGN) {
    significand = significand >> 1 | (significand & 1);
    exponent++;
  }
  if (exponent > BIAS)
    return sign | INFINITE;
  if (__builtin_expect(exponent < 1 - BIAS, 0)) {
    significand = F(shift_sticky)(significand, 1 - BIAS - exponent);
    exponent = 1 - BIAS;
  }
  significand += (ONE << (GUARD - 1)) - 1 + (significand >> GUARD & 1);
  return sign | (((Bits)(exponent + BIAS - 1) << FRACTION) + (significand >> GUARD));
}

/* Out of line, or clang would turn the sum of partial products into one of twice the width. */
SHARED Bits F(multiply_halves)(Bits left, Bits right) {
  return (left & ((ONE << WIDTH / 2) - 1)) * (right & ((ONE << WIDTH / 2) - 1));
}

/* Returns the high half of the full product. */
INLINE Bits F(multiply)(Bits left, Bits right, Bits *low) {
  if (WIDTH <= 32) {
    uint64_t product = (uint64_t)left * (uint64_t)right;
    *low = product;
    return product >> (WIDTH % 64);
  }
  if (WIDTH <= WORD_BITS) {
    ti_bits product = (ti_bits)left * right;
    *low = product;
    return product >> (WIDTH % 128);
  }
  const int half = WIDTH / 2;
  const Bits mask = (ONE << half) - 1;
  Bits first = (left & mask) * (right & mask);
  Bits second = (left >> half) * (right & mask) + (first >> half);
  Bits third = F(multiply_halves)(left, right >> half) + (second & mask);
  *low = third << half | (first & mask);
  return (left >> half) * (right >> half) + (second >> half) + (third >> half);
}

#undef FORMAT
