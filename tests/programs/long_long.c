/* 64-bit arithmetic, whose carries, shifts and comparisons cross several registers. */
#include "common.h"

static volatile uint64_t edges[] = {0,          1,         0xffff,     0xffffffff, 0x100000021,
                                    INT64_MAX, INT64_MIN, UINT64_MAX, 0xfedcba9876543210};

APART static void sums(uint64_t a, uint64_t b) {
  mix(a + b), mix(a - b), mix(-a), mix(a + 0x1ffff), mix(a - 1), mix((a & b) ^ ~b);
}

APART static void products(uint64_t a, uint64_t b) {
  mix(a * b), mix(a * 10), mix((int64_t)(int32_t)a * (int32_t)b);
  if (b) mix(a / b), mix(a % b);
  if (b + 1 > 1) mix((int64_t)a / (int64_t)b), mix((int64_t)a % (int64_t)b);
}

APART static void shifts(uint64_t a, uint64_t b) {
  mix(a << b % 64), mix(a >> b % 64), mix((int64_t)a >> b % 64);
  mix(a << 1), mix(a >> 1), mix((int64_t)a >> 1), mix(a << 15), mix(a >> 24), mix((int64_t)a >> 43);
}

APART static void comparisons(uint64_t a, uint64_t b) {
  int64_t s = a, t = b;
  mix((a < b) | (a >= b) << 1 | (s <= t) << 2 | (s > t) << 3 | (a != b) << 4 | (s > 0) << 5);
  if (s < t) mix(1);
  if (a > 0xffffffff) mix(2);
  mix(a < b ? a : b), mix(s < 0 ? -a : a);
}

static void each_pair(void (*volatile check)(uint64_t, uint64_t), const char *name) {
  for (unsigned i = 0; i < COUNT(edges); i++)
    for (unsigned j = 0; j < COUNT(edges); j++) check(edges[i], edges[j]);
  report(name);
}

int main(void) {
  each_pair(sums, "sums");
  each_pair(products, "products");
  each_pair(shifts, "shifts");
  each_pair(comparisons, "comparisons");
  printf("%lld %llu %llx\n", (long long)edges[6], (unsigned long long)edges[7],
         (unsigned long long)edges[8]);
}
