#pragma once
#include <sys/cdefs.h>

__BEGIN_DECLS

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VALL __builtin_huge_vall()
#ifndef INFINITY
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#endif

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)

/* Errors show in results alone. */
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isinf(x) __builtin_isinf_sign(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define __DECLARE_MATH(T, s)                                                    \
  T fabs##s(T), sqrt##s(T), floor##s(T), ceil##s(T), trunc##s(T);               \
  T round##s(T), roundeven##s(T), rint##s(T), nearbyint##s(T), logb##s(T);      \
  T cbrt##s(T), exp##s(T), exp2##s(T), exp10##s(T), expm1##s(T);                \
  T log##s(T), log2##s(T), log10##s(T), log1p##s(T), sin##s(T);                 \
  T cos##s(T), tan##s(T), asin##s(T), acos##s(T), atan##s(T);                   \
  T sinh##s(T), cosh##s(T), tanh##s(T), asinh##s(T), acosh##s(T);               \
  T atanh##s(T), erf##s(T), erfc##s(T), tgamma##s(T), lgamma##s(T);             \
  T lgamma##s##_r(T, int *), remquo##s(T, T, int *);                            \
  T nexttoward##s(T, long double);                                              \
  void sincos##s(T, T *, T *);                                                  \
  T copysign##s(T, T), fmin##s(T, T), fmax##s(T, T), fdim##s(T, T);             \
  T fmod##s(T, T), remainder##s(T, T), nextafter##s(T, T), pow##s(T, T);        \
  T atan2##s(T, T), hypot##s(T, T);                                             \
  T fma##s(T, T, T), frexp##s(T, int *), modf##s(T, T *), nan##s(const char *); \
  T ldexp##s(T, int), scalbn##s(T, int), scalbln##s(T, long);                   \
  int ilogb##s(T);                                                              \
  long lround##s(T), lrint##s(T);                                               \
  long long llround##s(T), llrint##s(T);

extern int signgam;

__DECLARE_MATH(float, f)
__DECLARE_MATH(double, )
__DECLARE_MATH(long double, l)
#undef __DECLARE_MATH

__END_DECLS
