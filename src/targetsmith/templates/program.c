/* A first program for @NAME@.td. */
#include <stdio.h>

static unsigned squares[100];

int main(int count, char **arguments) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 100; i++) squares[i] = (i + count) * (i + count);
  for (unsigned i = 0; i < 100; i++) sum += squares[i];
  printf("Hello from @NAME@! The first 100 squares add up to %u.\n", sum);
  return 0;
}
