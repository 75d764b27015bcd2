/* float and double: arithmetic, comparisons, conversions and printf. */
#include <stdio.h>

static volatile float third = 1.0f / 3;
static volatile double large = 1e15, small = -2.5e-3, zero;
static volatile long whole = -1234567;

int main(void) {
  printf("%f %.3e %g\n", large + small, large * small, small / large);
  printf("%.7f %.7f\n", third * third + 1, (float)small - third);
  printf("%lld %ld %.1f\n", (long long)large, (long)(third * 1000), (double)whole);
  double unknown = zero / zero;
  printf("%d %d %d %d %f\n", small < zero, -small >= third, unknown == unknown, unknown > 0,
         1 / zero);
}
