/* Arithmetic, conversions and the exact functions of <math.h>. */
#include "random.h"
#include <math.h>

#define CONVERT(mode, Float, Unsigned, Signed)            \
  {                                                       \
    Unsigned integer = pattern(8 * sizeof integer);       \
    Float half = (Unsigned)1 << (8 * sizeof integer - 1); \
    show_##mode(integer), show_##mode((Signed)integer);   \
    if (x > -1 && x / 2 < half)                           \
      show((Unsigned)x);                                  \
    if (x >= -half && x < half)                           \
      show((Signed)x);                                    \
  }

#define CHECK(mode, Float, s)                                                                    \
  ROUNDS (#mode) {                                                                               \
    Float x = random_##mode(), y = random_##mode(), z = random_##mode(), whole;                  \
    if (below(8) == 0)                                                                           \
      y = nextafter##s(x, z);                                                                    \
    if (below(4) == 0)                                                                           \
      z = -x * y;                                                                                \
    int amount = below(2) ? below(600) - 300 : below(64000) - 32000, exponent;                   \
    Float results[] = {x,                                                                        \
                       y,                                                                        \
                       z,                                                                        \
                       x + y,                                                                    \
                       x - y,                                                                    \
                       x * y,                                                                    \
                       x / y,                                                                    \
                       fma##s(x, y, z),                                                          \
                       sqrt##s(x),                                                               \
                       floor##s(x),                                                              \
                       ceil##s(x),                                                               \
                       trunc##s(x),                                                              \
                       round##s(x),                                                              \
                       rint##s(x),                                                               \
                       fabs##s(x),                                                               \
                       fmod##s(x, y),                                                            \
                       remainder##s(x, y),                                                       \
                       ldexp##s(x, amount),                                                      \
                       logb##s(x),                                                               \
                       modf##s(x, &whole),                                                       \
                       frexp##s(x, &exponent),                                                   \
                       fdim##s(x, y)};                                                           \
    for (unsigned index = 0; index < COUNT(results); index++)                                    \
      show_##mode(results[index]);                                                               \
    show_##mode(remquo##s(x, y, &amount)), show(isfinite(x) && fabs##s(y) > 0 ? amount % 8 : 0); \
    show_##mode(nexttoward##s(x, y));                                                            \
    show_##mode(whole), show(isfinite(x) ? exponent : 0), show_sf(x), show_df(x);                \
    if (x == x && y == y && x != y)                                                              \
      show_##mode(fmin##s(x, y)), show_##mode(fmax##s(x, y)), show_##mode(copysign##s(x, y));    \
    show(x == y), show(x < y), show(x <= y), show(x > y), show(x >= y), show(isunordered(x, y)); \
    show(fpclassify(x));                                                                         \
    CONVERT(mode, Float, uint32_t, int32_t)                                                      \
    CONVERT(mode, Float, uint64_t, int64_t)                                                      \
    CONVERT(mode, Float, Wide, __int128)                                                         \
  }

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOFBF, 0);
  CHECK(sf, float, f)
  CHECK(df, double, )
  ROUNDS ("complex") {
    double parts[] = {0, -0.0, 1, -2, 0.5, INFINITY, -INFINITY, NAN}, operands[4];
    for (int index = 0; index < 4; index++)
      show_df(operands[index] = PICK(parts));
    _Complex double x = __builtin_complex(operands[0], operands[1]);
    _Complex double y = __builtin_complex(operands[2], operands[3]);
    show_df(__real__(x * y)), show_df(__imag__(x * y));
    show_sf(__real__(x / y) + 0.0), show_sf(__imag__(x / y) + 0.0);
    show_df(__builtin_powi(operands[0], (int)below(40) - 20));
  }
#ifdef HAS_QUAD
  CHECK(tf, long double, l)
  ROUNDS ("tf from")
    show_tf(random_sf()), show_tf(random_df());
#endif
  return 0;
}
