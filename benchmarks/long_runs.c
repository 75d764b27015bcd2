/* About a billion instructions of the kind that argv[1] names, and then a checksum. */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 64 };
static double left[SIDE][SIDE], right[SIDE][SIDE];

static unsigned tight_loop(void) {
  unsigned state = 1, sum = 0;
  for (unsigned n = 0; n < 112000000; n++) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    sum += state;
  }
  return sum;
}

static unsigned floats(void) {
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++)
      left[row][column] = sin(row + column), right[row][column] = 1.0 / (1 + row + column);
  double total = 0;
  for (int round = 0; round < 600; round++) {
    for (int row = 0; row < SIDE; row++)
      for (int column = 0; column < SIDE; column++) {
        double sum = 0;
        for (int n = 0; n < SIDE; n++) sum += left[row][n] * right[n][column];
        total += sqrt(fabs(sum));
      }
    left[round % SIDE][3] += total * 1e-9;
  }
  return total;
}

int main(int count, char **arguments) {
  printf("%u\n", strcmp(arguments[1], "floats") ? tight_loop() : floats());
}
