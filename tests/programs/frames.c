/* Large frames, variable-length arrays, alloca and over-aligned objects. */
#include <alloca.h>

#include "common.h"

static volatile int size = 13;

APART void fill(int16_t *items, int count) {
  for (int i = 0; i < count; i++) items[i] = 3 * i - count;
}

APART int32_t sum(const int16_t *items, int count, int a, int b, int c, int d, int e, int f, int g) {
  int32_t total = a + b + c + d + e + f - g;
  while (count--) total += *items++;
  return total;
}

APART int32_t large(int extra) {
  volatile int8_t before = 5;
  int16_t items[1200];
  volatile int32_t after = 100000;
  fill(items, COUNT(items));
  return sum(items, COUNT(items), 1, 2, 3, 4, 5, 6, extra) + items[1199] + before + after;
}

APART int32_t variable(int count) {
  int32_t total = 0;
  for (int round = 0; round < 300; round++) { /* each round gives its array back */
    int16_t items[count + round % 3];
    fill(items, count);
    total += sum(items, count, round, 0, 0, 0, 0, 0, count);
  }
  return total;
}

APART int32_t allocated(int count) {
  int16_t *first = alloca(count * sizeof *first), *second = alloca(count * 4 + 1);
  fill(first, count), fill(second, 2 * count);
  return sum(first, count, 0, 0, 0, 0, 0, 0, second[count]);
}

APART int aligned(int count) {
  _Alignas(32) int16_t items[4];
  int16_t more[count];
  int16_t *volatile address = items;
  fill(items, 4), fill(more, count);
  return (uintptr_t)address % 32 + items[3] + more[count - 1];
}

int main(void) {
  printf("%ld %ld\n", (long)large(size), (long)variable(size));
  printf("%ld %d\n", (long)allocated(size), aligned(size));
}
