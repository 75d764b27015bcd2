/* The complex functions of one type, Float, from the real ones. The inverse functions follow
   Kahan's "Branch Cuts for Complex Elementary Functions", so the sign of a zero chooses the side of
   a cut. */

#define M(name) PASTE(name, SUFFIX, )
#define Complex _Complex Float
#define MAKE(real, imaginary) __builtin_complex((Float)(real), (Float)(imaginary))
#define X (__real__ z)
#define Y (__imag__ z)

Float M(creal)(Complex z) { return X; }
Float M(cimag)(Complex z) { return Y; }
Float M(cabs)(Complex z) { return M(hypot)(X, Y); }
Float M(carg)(Complex z) { return M(atan2)(Y, X); }
Complex M(conj)(Complex z) { return MAKE(X, -Y); }

Complex M(cproj)(Complex z) { return isinf(X) || isinf(Y) ? MAKE(INFINITY, M(copysign)(0, Y)) : z; }

/* A product in which an exact zero outweighs an infinity. */
static Float M(scaled)(Float size, Float part) {
  return part == 0 ? part * M(copysign)(1, size) : size * part;
}

Complex M(cexp)(Complex z) {
  Float size = M(exp)(X);
  if (isinf(X) && !isfinite(Y))
    return MAKE(size, X < 0 ? 0 : NAN);
  return MAKE(size * M(cos)(Y), Y == 0 ? Y : size * M(sin)(Y));
}

Complex M(clog)(Complex z) {
  Float large = M(fmax)(M(fabs)(X), M(fabs)(Y)), small = M(fmin)(M(fabs)(X), M(fabs)(Y));
  Float size = M(cabs)(z), angle = M(carg)(z);
  if (size > 0.75f && size < 1.5f)
    return MAKE(M(log1p)((large - 1) * (large + 1) + small * small) / 2, angle);
  return MAKE(M(log)(size), angle);
}

Complex M(cpow)(Complex z, Complex power) {
  if (power == 0 || (z == 0 && __real__ power > 0))
    return power == 0;
  return M(cexp)(power * M(clog)(z));
}

Complex M(csqrt)(Complex z) {
  if (isinf(Y) || z == 0)
    return MAKE(M(fabs)(Y), Y);
  Float unit = M(fabs)(X) > 1 || M(fabs)(Y) > 1 ? 2 : 0.5f, area = unit * unit;
  Float large = unit * M(sqrt)((M(fabs)(X / area) + M(hypot)(X / area, Y / area)) / 2);
  Float small = M(fabs)(Y) / (2 * large);
  return X < 0 ? MAKE(small, M(copysign)(large, Y)) : MAKE(large, M(copysign)(small, Y));
}

Complex M(csinh)(Complex z) {
  return MAKE(M(sinh)(X) * M(cos)(Y), M(scaled)(M(cosh)(X), M(sin)(Y)));
}

Complex M(ccosh)(Complex z) {
  return MAKE(M(cosh)(X) * M(cos)(Y), M(scaled)(M(sinh)(X), M(sin)(Y)));
}

Complex M(ctanh)(Complex z) {
  Float sine = M(sin)(Y), cosine = M(cos)(Y), growth = M(sinh)(X);
  Float divisor = growth * growth + cosine * cosine;
  return MAKE(M(fabs)(X) > 42 ? M(copysign)(1, X) : growth * M(cosh)(X) / divisor,
              sine * cosine / divisor);
}

Complex M(casin)(Complex z) {
  Complex less = M(csqrt)(MAKE(1 - X, -Y)), more = M(csqrt)(MAKE(1 + X, Y));
  return MAKE(M(atan2)(X, __real__ less * __real__ more - __imag__ less * __imag__ more),
              M(asinh)(__real__ less * __imag__ more - __imag__ less * __real__ more));
}

Complex M(cacos)(Complex z) {
  Complex less = M(csqrt)(MAKE(1 - X, -Y)), more = M(csqrt)(MAKE(1 + X, Y));
  return MAKE(2 * M(atan2)(__real__ less, __real__ more),
              M(asinh)(__real__ more * __imag__ less - __imag__ more * __real__ less));
}

Complex M(cacosh)(Complex z) {
  Complex angle = M(cacos)(z);
  return MAKE(M(fabs)(__imag__ angle), M(copysign)(__real__ angle, Y));
}

Complex M(catanh)(Complex z) {
  Float x = M(fabs)(X), distance = M(hypot)(1 - x, Y);
  return MAKE(M(copysign)(M(log1p)(x / distance / distance * 4) / 4, X),
              M(atan2)(2 * Y, (1 - x) * (1 + x) - Y * Y) / 2);
}

/* -i f(i z) */
static Complex M(turned)(Complex (*function)(Complex), Complex z) {
  z = function(MAKE(-Y, X));
  return MAKE(Y, -X);
}

Complex M(ccos)(Complex z) { return M(ccosh)(MAKE(-Y, X)); }
Complex M(csin)(Complex z) { return M(turned)(M(csinh), z); }
Complex M(ctan)(Complex z) { return M(turned)(M(ctanh), z); }
Complex M(casinh)(Complex z) { return M(turned)(M(casin), z); }
Complex M(catan)(Complex z) { return M(turned)(M(catanh), z); }

#undef Float
#undef SUFFIX
