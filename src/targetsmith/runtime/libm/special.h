/* The error functions and the gamma functions of one type, on top of transcendental.h. */

static bool is_negligible(Wide term, Wide sum) { return term.exponent < sum.exponent - DIGITS; }

/* e^(-x^2) / sqrt(pi). The upper part of x has so few bits that its square is exact. */
static Wide gaussian(Wide x) {
  const int lower_bits = DIGITS - (FRACTION + 1) / 2;
  Wide upper = {x.significand >> lower_bits << lower_bits, x.exponent, false};
  Wide large = exponential(with_sign(square(upper), true), log2_e_parts);
  Wide small = exponential(multiply(subtract(upper, x), add(upper, x)), log2_e_parts);
  return divide(multiply(large, small), root_pi);
}

/* For x > 0, by the series of 2^n x^(2n+1) / (2n+1)!!, none of whose terms cancel. */
static Wide small_erf(Wide x) {
  Wide step = scale(square(x), 1), term = x, sum = x;
  for (int odd = 3; !is_negligible(term, sum); odd += 2) {
    term = divide(multiply(term, step), from_int(odd));
    sum = add(sum, term);
  }
  return scale(multiply(sum, gaussian(x)), 1);
}

/* For x >= 1, by Laplace's continued fraction, which needs a depth in proportion to 1 / x^2. */
static Wide large_erfc(Wide x) {
  if (x.exponent > 7)
    return scale(one, -(1 << HUGE_ORDER));
  Wide tail = x;
  for (int depth = 32 + (TERMS(256, 1024) >> 2 * x.exponent); depth; depth--)
    tail = add(x, divide(scale(from_int(depth), -1), tail));
  return divide(gaussian(x), tail);
}

Float M(erf)(Float x) {
  if (x == 0 || !isfinite(x))
    return isinf(x) ? M(copysign)(1, x) : x;
  Wide size = magnitude(x);
  return M(copysign)(narrow(size.exponent < 1 ? small_erf(size) : subtract(one, large_erfc(size))),
                     x);
}

Float M(erfc)(Float x) {
  if (x == 0 || !isfinite(x))
    return 1 - M(erf)(x);
  Wide size = magnitude(x);
  Wide tail = size.exponent < 0 ? subtract(one, small_erf(size)) : large_erfc(size);
  return narrow(x < 0 ? subtract(scale(one, 1), tail) : tail);
}

/* For x > 0, gamma(x) is e^result * factor. Stirling's series gives the result, once the recurrence
   has made x large; the recurrence alone serves for small integers, and is exact for them. */
static Wide split_gamma(Float x, Wide *factor) {
  Wide z = widen(x), product = one, sum = from_int(0);
  if (x < 200 && M(trunc)(x) == x) {
    for (int each = 2; each < x; each++)
      product = multiply(product, from_int(each));
    *factor = product;
    return sum;
  }
  for (; is_smaller(z, from_int(TERMS(10, 48))); z = add(z, one))
    product = multiply(product, z);
  *factor = divide(one, product);
  Wide inverse = divide(one, z), step = square(inverse);
  for (int index = sizeof stirling_terms / sizeof *stirling_terms; index--;) {
    const int32_t *term = stirling_terms[index];
    sum = add(multiply(sum, step), divide(from_int(term[0]), from_int(term[1])));
  }
  Wide growth = subtract(multiply(subtract(z, scale(one, -1)), wide_log(z)), z);
  return add(growth, add(ln_root_2_pi, multiply(sum, inverse)));
}

/* The same for any x but a pole, by gamma(x) gamma(-x) = -pi / (x sin(pi x)). */
static Wide reflected_gamma(Float x, Wide *factor) {
  Wide power = split_gamma(M(fabs)(x), factor);
  if (x > 0)
    return power;
  Float halves = M(round)(-2 * x);
  Wide angle = multiply(widen(-2 * x - halves), half_pi);
  Wide divisor = multiply(widen(x), sine(angle, (unsigned)M(fmod)(halves, 4)));
  *factor = divide(scale(half_pi, 1), multiply(divisor, *factor));
  return with_sign(power, !power.negative);
}

static bool is_pole(Float x) { return x <= 0 && M(trunc)(x) == x; }

Float M(tgamma)(Float x) {
  if (!isfinite(x) || is_pole(x))
    return x == 0 ? 1 / x : x < 0 ? NAN : x;
  Wide factor, power = reflected_gamma(x, &factor);
  return narrow(multiply(exponential(power, log2_e_parts), factor));
}

Float PASTE(lgamma, SUFFIX, _r)(Float x, int *sign) {
  *sign = x == 0 && signbit(x) ? -1 : 1;
  if (!isfinite(x) || is_pole(x))
    return isnan(x) ? x : HUGE_VAL;
  Wide factor, power = reflected_gamma(x, &factor);
  *sign = factor.negative ? -1 : 1;
  return narrow(add(power, wide_log(factor)));
}

Float M(lgamma)(Float x) { return PASTE(lgamma, SUFFIX, _r)(x, &signgam); }
