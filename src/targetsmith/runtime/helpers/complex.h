/* The helpers of one C type, Float, whose functions in <math.h> end in SUFFIX. */

#define MATH(name) PASTE(__builtin_, name, SUFFIX)

Real PASTE(__powi, FORMAT, 2)(Real base, int exponent) {
  Float square = REINTERPRET(Float, base), power = 1;
  for (unsigned rest = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent; rest; rest >>= 1) {
    if (rest & 1)
      power *= square;
    square *= square;
  }
  return REINTERPRET(Real, exponent < 0 ? 1 / power : power);
}

/* Makes an infinite number a unit in its direction. Returns whether it was infinite. */
SHARED bool F(box_infinity)(Float *real, Float *imaginary) {
  if (!__builtin_isinf(*real) && !__builtin_isinf(*imaginary))
    return false;
  *real = MATH(copysign)(__builtin_isinf(*real) != 0, *real);
  *imaginary = MATH(copysign)(__builtin_isinf(*imaginary) != 0, *imaginary);
  return true;
}

SHARED Float F(nan_to_zero)(Float value) {
  return __builtin_isnan(value) ? MATH(copysign)(0, value) : value;
}

_Complex Float PASTE(__mul, COMPLEX_MODE, 3)(Float a, Float b, Float c, Float d) {
  Float ac = a * c, bd = b * d, ad = a * d, bc = b * c;
  Float real = ac - bd, imaginary = ad + bc;
  if (!__builtin_isnan(real) || !__builtin_isnan(imaginary))
    return __builtin_complex(real, imaginary);
  bool is_infinite = F(box_infinity)(&a, &b);
  is_infinite |= F(box_infinity)(&c, &d) || F(box_infinity)(&ac, &bd) || F(box_infinity)(&ad, &bc);
  if (!is_infinite)
    return __builtin_complex(real, imaginary);
  a = F(nan_to_zero)(a), b = F(nan_to_zero)(b), c = F(nan_to_zero)(c), d = F(nan_to_zero)(d);
  return __builtin_complex(MATH(inf)() * (a * c - b * d), MATH(inf)() * (a * d + b * c));
}

/* Smith's method, which divides by the larger part to keep clear of overflow. */
_Complex Float PASTE(__div, COMPLEX_MODE, 3)(Float a, Float b, Float c, Float d) {
  bool is_steep = MATH(fabs)(c) < MATH(fabs)(d);
  Float ratio = is_steep ? c / d : d / c;
  Float divisor = is_steep ? c * ratio + d : d * ratio + c;
  Float real = (is_steep ? a * ratio + b : b * ratio + a) / divisor;
  Float imaginary = (is_steep ? b * ratio - a : b - a * ratio) / divisor;
  if (!__builtin_isnan(real) || !__builtin_isnan(imaginary))
    return __builtin_complex(real, imaginary);
  Float scale = MATH(inf)();
  if (c == 0 && d == 0)
    return __builtin_complex(MATH(copysign)(scale, c) * a, MATH(copysign)(scale, c) * b);
  if (__builtin_isfinite(a) && __builtin_isfinite(b) && F(box_infinity)(&c, &d))
    scale = 0;
  else if (!__builtin_isfinite(c) || !__builtin_isfinite(d) || !F(box_infinity)(&a, &b))
    return __builtin_complex(real, imaginary);
  return __builtin_complex(scale * (a * c + b * d), scale * (b * c - a * d));
}

#undef Float
#undef SUFFIX
#undef FORMAT
#undef COMPLEX_MODE
