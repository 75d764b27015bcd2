/* The transcendental functions for double. Those for float call them, and so do those for a long
   double that is no wider. */
#include "../helpers/formats.h"

#define Float double
#define SUFFIX
#define FORMAT DOUBLE_FORMAT
#define DIGITS 64
#include "transcendental.h"

#include "special.h"

int signgam;

#define UNARY(name, Type, s) \
  Type name##s(Type x) { return name(x); }
#define BINARY(name, Type, s) \
  Type name##s(Type x, Type y) { return name(x, y); }
#define EACH(kind, first, second, third, ...) \
  kind(first, __VA_ARGS__) kind(second, __VA_ARGS__) kind(third, __VA_ARGS__)

#define THROUGH_DOUBLE(Type, s)                                       \
  EACH(UNARY, exp, exp2, exp10, Type, s)                              \
  EACH(UNARY, log, log2, log10, Type, s)                              \
  EACH(UNARY, expm1, log1p, cbrt, Type, s)                            \
  EACH(UNARY, sin, cos, tan, Type, s)                                 \
  EACH(UNARY, asin, acos, atan, Type, s)                              \
  EACH(UNARY, sinh, cosh, tanh, Type, s)                              \
  EACH(UNARY, asinh, acosh, atanh, Type, s)                           \
  EACH(UNARY, erf, erfc, tgamma, Type, s)                             \
  EACH(BINARY, pow, hypot, atan2, Type, s)                            \
  UNARY(lgamma, Type, s)                                              \
  Type lgamma##s##_r(Type x, int *sign) { return lgamma_r(x, sign); } \
  void sincos##s(Type x, Type *sine, Type *cosine) { *sine = sin(x), *cosine = cos(x); }

THROUGH_DOUBLE(float, f)
#ifndef HAS_QUAD
THROUGH_DOUBLE(long double, l)
#endif
