/* The functions that are not correctly rounded, or that no wider type can check. A line has a name,
   the width of the type, an argument and the results. */
#include "random.h"
#include <complex.h>
#include <math.h>

#ifdef REFERENCE
#define PRECISE(name) name##l
long double exp10l(long double);
#else
#define PRECISE(name) name
#endif

static double moderate(void) { return ((int)below(1 << 20) - (1 << 19)) / 3.0 / (16 << below(16)); }
static double any_df(void) { return below(2) ? moderate() : random_df(); }
static long double any_tf(void) { return below(2) ? moderate() / 1.1L : random_tf(); }

/* Near its zeros, the error of lgamma is bounded only beside 1. */
static long double away_from_zero(long double x) { return fabsl(x) < 1 ? x + 2 : x; }

#define DOUBLE(name, adjust) \
  ROUNDS (#name " 64")       \
    show_df(x = any_df()), show_df(adjust(PRECISE(name)(x)));
#define QUAD(name, ...) \
  ROUNDS (#name " 128") \
    show_tf(q = any_tf()), show_tf(name##l(q __VA_OPT__(, ) __VA_ARGS__));
#define COMPLEX(name)                                           \
  ROUNDS (#name " 64") {                                        \
    show_df(x = below(8) ? moderate() / 64 : PICK(edges));      \
    double y = below(8) ? moderate() / 64 : PICK(edges);        \
    double complex z = PRECISE(name)(__builtin_complex(x, y));  \
    show_df(creal(z)), show_df(cimag(z));                       \
  }
#define THREE(kind, a, b, c) kind(a) kind(b) kind(c)

int main(int argc, char **argv) {
  double x, edges[] = {0, -0.0, 1, -1, 2, -2};
  long double q;
  DOUBLE(erf, )
  DOUBLE(erfc, )
  DOUBLE(tgamma, )
  DOUBLE(lgamma, away_from_zero)
  THREE(QUAD, exp, exp2, exp10)
  THREE(QUAD, log, log2, log10)
  THREE(QUAD, expm1, log1p, cbrt)
  THREE(QUAD, sin, cos, tan)
  THREE(QUAD, asin, acos, atan)
  THREE(QUAD, sinh, cosh, tanh)
  THREE(QUAD, asinh, acosh, atanh)
  THREE(QUAD, erf, erfc, tgamma)
  QUAD(pow, any_tf())
  QUAD(atan2, any_tf())
  QUAD(hypot, any_tf())
  ROUNDS ("lgamma 128")
    show_tf(q = any_tf()), show_tf(away_from_zero(lgammal(q)));
  THREE(COMPLEX, cexp, csqrt, cproj)
  THREE(COMPLEX, csin, ccos, ctan)
  THREE(COMPLEX, csinh, ccosh, ctanh)
  THREE(COMPLEX, casin, cacos, catan)
  THREE(COMPLEX, casinh, cacosh, catanh)
  return 0;
}
