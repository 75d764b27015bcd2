/* The sieve of Eratosthenes, and a sum that needs four of the CPU's registers. */
#include <stdio.h>

static char is_composite[2000];

int main(void) {
  int count = 0;
  long sum = 0;
  for (unsigned n = 2; n < sizeof is_composite; n++) {
    if (is_composite[n]) continue;
    count++;
    sum += n;
    for (unsigned multiple = 2 * n; multiple < sizeof is_composite; multiple += n)
      is_composite[multiple] = 1;
  }
  printf("%d primes, whose sum is %ld\n", count, sum);
}
