/* The reference computes with 113 bits, and so gives the correctly rounded double. */
#include "random.h"
#include <math.h>

#ifdef REFERENCE
#define PRECISE(name) name##l
long double exp10l(long double);
#else
#define PRECISE(name) name
#endif

#define UNARY(name) \
  ROUNDS (#name)    \
    show_df(x = random_df()), show_df(PRECISE(name)(x));
#define BINARY(name) \
  ROUNDS (#name)     \
    show_df(x = random_df()), show_df(y = random_df()), show_df(PRECISE(name)(x, y));

int main(int argc, char **argv) {
  double x, y, edges[] = {0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, INFINITY, -INFINITY, NAN};
  UNARY(exp)
  UNARY(exp2)
  UNARY(exp10)
  UNARY(expm1)
  UNARY(cbrt)
  UNARY(log)
  UNARY(log2)
  UNARY(log10)
  UNARY(log1p)
  UNARY(sin)
  UNARY(cos)
  UNARY(tan)
  UNARY(asin)
  UNARY(acos)
  UNARY(atan)
  UNARY(sinh)
  UNARY(cosh)
  UNARY(tanh)
  UNARY(asinh)
  UNARY(acosh)
  UNARY(atanh)
  BINARY(pow)
  BINARY(hypot)
      BINARY(atan2) for (unsigned index = 0; index < COUNT(edges) * COUNT(edges); index++) {
    show_df(x = edges[index / COUNT(edges)]), show_df(y = edges[index % COUNT(edges)]);
    show_df(PRECISE(pow)(x, y)), show_df(PRECISE(atan2)(x, y)), show_df(PRECISE(hypot)(x, y));
    puts(" exact");
  }
  for (int power = 0; power <= 22; power++)
    printf("%.17g %.17g %.17g exact\n", pow(10, power), log10(pow(10, power)), pow(3, power));
  return 0;
}
