/* Count the ways to put queens on a board so that none attacks another, and draw the first. */
#include <stdio.h>

enum { LARGEST = 9 };

static int columns[LARGEST], first[LARGEST];
static long found;

static void place(int size, int row, unsigned taken, unsigned left, unsigned right) {
  if (row == size) {
    if (found++ == 0)
      for (int i = 0; i < size; i++) first[i] = columns[i];
    return;
  }
  for (int column = 0; column < size; column++) {
    unsigned bit = 1u << column;
    if ((taken | left | right) & bit) continue;
    columns[row] = column;
    place(size, row + 1, taken | bit, (left | bit) << 1, (right | bit) >> 1);
  }
}

int main(void) {
  for (int size = 4; size <= LARGEST; size++) {
    found = 0;
    place(size, 0, 0, 0, 0);
    printf("%d queens: %3ld ways\n", size, found);
  }
  for (int row = 0; row < LARGEST; row++)
    for (int column = 0; column < LARGEST; column++)
      printf("%c%c", first[row] == column ? 'Q' : '.', column + 1 < LARGEST ? ' ' : '\n');
}
