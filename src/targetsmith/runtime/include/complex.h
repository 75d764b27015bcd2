#pragma once
#include <sys/cdefs.h>

__BEGIN_DECLS

#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

#define __DECLARE_COMPLEX(T, C, s)                                                    \
  T creal##s(C), cimag##s(C), cabs##s(C), carg##s(C);                                 \
  C conj##s(C), cproj##s(C), cexp##s(C), clog##s(C), csqrt##s(C), cpow##s(C, C);      \
  C csin##s(C), ccos##s(C), ctan##s(C), csinh##s(C), ccosh##s(C), ctanh##s(C);        \
  C casin##s(C), cacos##s(C), catan##s(C), casinh##s(C), cacosh##s(C), catanh##s(C);

__DECLARE_COMPLEX(float, float _Complex, f)
__DECLARE_COMPLEX(double, double _Complex, )
__DECLARE_COMPLEX(long double, long double _Complex, l)
#undef __DECLARE_COMPLEX

__END_DECLS
