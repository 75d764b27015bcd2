/* The integer helpers of one MODE, which has WIDTH bits and may have a HALF_MODE.

   Up to the width of a word they work bit by bit. Wider ones are built from operations on halves,
   which the CPU is likelier to have; their division is Knuth's algorithm D. */

#define Bits PASTE(MODE, _bits, )
#define Signed PASTE(MODE, _signed, )
#define HELPER(operation) PASTE(__##operation, MODE, 3)
#define LOCAL(name) PASTE(MODE, _, name)

#if WIDTH <= WORD_BITS

#define SHIFT_BY_STEPS(value, shift, amount)    \
  for (; amount >= 8 && WIDTH > 8; amount -= 8) \
    value = value shift 8 % WIDTH;              \
  for (; amount > 0; amount--)                  \
    value = value shift 1;                      \
  return value

Bits HELPER(ashl)(Bits value, int amount) { SHIFT_BY_STEPS(value, <<, amount); }
Bits HELPER(lshr)(Bits value, int amount) { SHIFT_BY_STEPS(value, >>, amount); }
Signed HELPER(ashr)(Signed value, int amount) { SHIFT_BY_STEPS(value, >>, amount); }

Bits HELPER(mul)(Bits left, Bits right) {
  Bits small = left < right ? left : right, large = left ^ right ^ small, product = 0;
  for (; small; small >>= 1, large <<= 1)
    if (small & 1)
      product += large;
  return product;
}

/* Takes one step for each bit of the quotient. Division by zero gives all ones. */
INLINE Bits LOCAL(divide)(Bits dividend, Bits divisor, Bits *remainder) {
  Bits quotient = 0, bit = 1;
  *remainder = dividend;
  if (!divisor)
    return ~quotient;
  for (Bits limit = dividend >> 1; divisor <= limit; bit <<= 1)
    divisor <<= 1;
  for (; bit; bit >>= 1, divisor >>= 1)
    if (dividend >= divisor) {
      dividend -= divisor;
      quotient |= bit;
    }
  *remainder = dividend;
  return quotient;
}

#else

#define Half PASTE(HALF_MODE, _bits, )
#define SignedHalf PASTE(HALF_MODE, _signed, )
#define HALF (WIDTH / 2)
#define QUARTER (WIDTH / 4)
#define HIGH(value) ((Half)((Bits)(value) >> HALF))
#define JOIN(high, low) ((Bits)(Half)(high) << HALF | (Half)(low))
#define LOW_QUARTER(half) ((half) & (((Half)1 << QUARTER) - 1))

Bits HELPER(ashl)(Bits value, int amount) {
  Half high = HIGH(value), low = value;
  if (amount >= HALF)
    return JOIN(low << (amount - HALF), 0);
  return JOIN(high << amount | low >> 1 >> (HALF - 1 - amount), low << amount);
}

Bits HELPER(lshr)(Bits value, int amount) {
  Half high = HIGH(value), low = value;
  if (amount >= HALF)
    return high >> (amount - HALF);
  return JOIN(high >> amount, low >> amount | high << 1 << (HALF - 1 - amount));
}

Signed HELPER(ashr)(Signed value, int amount) {
  SignedHalf high = HIGH(value);
  if (amount >= HALF)
    return high >> (amount - HALF);
  return JOIN(high >> amount, (Half)value >> amount | (Half)high << 1 << (HALF - 1 - amount));
}

/* Out of line, or clang would see a wide multiplication in its callers and put that back. */
SHARED Half LOCAL(multiply_add)(Half left, Half right, Half addend) {
  return left * right + addend;
}

Bits HELPER(mul)(Bits left, Bits right) {
  Half left_low = LOW_QUARTER((Half)left), left_high = (Half)left >> QUARTER;
  Half right_low = LOW_QUARTER((Half)right), right_high = (Half)right >> QUARTER;
  Half first = left_low * right_low;
  Half second = LOCAL(multiply_add)(left_high, right_low, first >> QUARTER);
  Half third = left_low * right_high + LOW_QUARTER(second);
  Half high = left_high * right_high + (second >> QUARTER) + (third >> QUARTER);
  high += HIGH(left) * (Half)right + (Half)left * HIGH(right);
  return JOIN(high, third << QUARTER | LOW_QUARTER(first));
}

/* Divides high:low by a divisor that exceeds `high` and has its top bit set. */
SHARED Half LOCAL(divide_normalized)(Half high, Half low, Half divisor, Half *remainder) {
  Half top = divisor >> QUARTER, quotient = 0;
  for (int step = 0; step < 2; step++, low <<= QUARTER) {
    Half digit = high / top;
    Half excess = digit * LOW_QUARTER(divisor);
    high = (high - digit * top) << QUARTER | low >> QUARTER;
    while (high < excess) {
      digit--;
      high += divisor;
      if (high < divisor)
        break;
    }
    high -= excess;
    quotient = quotient << QUARTER | digit;
  }
  *remainder = high;
  return quotient;
}

SHARED Bits LOCAL(divide)(Bits dividend, Bits divisor, Bits *remainder) {
  Half high = HIGH(dividend), low = dividend, small = divisor, rest;
  *remainder = dividend;
  if (dividend < divisor)
    return 0;
  if (!divisor)
    return ~(Bits)0;
  if (!high) {
    *remainder = low % small;
    return low / small;
  }
  if (!HIGH(divisor)) {
    int shift = __builtin_clzg(small);
    Bits scaled = JOIN(high % small, low) << shift;
    Half quotient = LOCAL(divide_normalized)(HIGH(scaled), scaled, small << shift, &rest);
    *remainder = rest >> shift;
    return JOIN(high / small, quotient);
  }
  /* The divisor's top half gives the quotient, or one more. */
  int shift = __builtin_clzg(HIGH(divisor));
  Half quotient = LOCAL(divide_normalized)(high >> 1, dividend >> 1, HIGH(divisor << shift), &rest);
  quotient >>= HALF - 1 - shift;
  quotient -= quotient != 0;
  dividend -= quotient * divisor;
  *remainder = dividend >= divisor ? dividend - divisor : dividend;
  return quotient + (dividend >= divisor);
}

#endif

Bits HELPER(udiv)(Bits dividend, Bits divisor) {
  Bits remainder;
  return LOCAL(divide)(dividend, divisor, &remainder);
}

Bits HELPER(umod)(Bits dividend, Bits divisor) {
  Bits remainder;
  LOCAL(divide)(dividend, divisor, &remainder);
  return remainder;
}

INLINE Bits LOCAL(magnitude)(Signed value) { return value < 0 ? -(Bits)value : (Bits)value; }

Signed HELPER(div)(Signed dividend, Signed divisor) {
  Bits quotient = HELPER(udiv)(LOCAL(magnitude)(dividend), LOCAL(magnitude)(divisor));
  return (dividend ^ divisor) < 0 ? -quotient : quotient;
}

Signed HELPER(mod)(Signed dividend, Signed divisor) {
  Bits remainder = HELPER(umod)(LOCAL(magnitude)(dividend), LOCAL(magnitude)(divisor));
  return dividend < 0 ? -remainder : remainder;
}

#undef MODE
#undef HALF_MODE
#undef WIDTH
