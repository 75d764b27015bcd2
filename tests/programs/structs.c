/* Structs as arguments and results, bit-fields and packed structs. */
#include "common.h"

struct small {
  int8_t a, b;
};
struct pair {
  int32_t a;
  int16_t b;
};
struct large {
  int64_t total;
  int16_t items[21];
  char last;
};
struct fields {
  uint16_t low : 3;
  int16_t middle : 9;
  uint32_t wide : 21;
  int64_t widest : 40;
};
struct __attribute__((packed)) packed {
  char tag;
  int32_t word;
  int16_t half;
  int64_t both;
};

APART struct small swapped(struct small value) { return (struct small){value.b, value.a}; }

APART struct pair added(struct pair left, int8_t step, struct pair right) {
  return (struct pair){left.a + right.a, left.b - right.b + step};
}

APART struct large summed(struct large value) {
  for (unsigned i = 0; i < COUNT(value.items); i++) value.total += value.items[i]++;
  return value;
}

APART void bump(struct fields *fields, struct packed *packed) {
  fields->low += 6, fields->middle -= 200, fields->wide *= 3, fields->widest -= 1;
  packed->word -= 2, packed->half *= 3, packed->both += packed->word;
}

static struct packed packs[2] = {{'a', 1, -2, 3}, {'b', 0x10001, 300, 1LL << 40}};

int main(void) {
  struct small small = swapped((struct small){-1, 2});
  struct pair pair = added((struct pair){100000, 7}, -3, (struct pair){-1, 9});
  printf("%d %d %ld %d\n", small.a, small.b, (long)pair.a, pair.b);

  struct large before = {1LL << 33, {1, -2, [20] = 300}, 'x'}, after = summed(summed(before));
  printf("%lld %d %d %c\n", (long long)after.total, before.items[20], after.items[20], after.last);

  struct fields fields = {5, 100, 1000000, -(1LL << 32)};
  for (int i = 0; i < 2; i++) {
    bump(&fields, &packs[i]);
    mix(fields.low), mix(fields.middle), mix(fields.wide), mix(fields.widest), report("fields");
    mix(packs[i].tag), mix(packs[i].word), mix(packs[i].half), mix(packs[i].both), report("packed");
  }
}
