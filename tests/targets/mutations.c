// A little of everything that a code generator must do, in few steps and with almost no library.
// Each line of the output is the hash of one kind of work. It is the same for any width of int.

#include <stdarg.h>
#include <stdint.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define COUNT(array) (int)(sizeof array / sizeof *array)

static uint32_t hash;
static volatile uint64_t values[] = {1, 0x8000000080008080, 0x7fffffff7fff7f7f, -3, 0x123456789abcdef7};

APART static void mix(uint32_t value) { hash = (hash << 5) + (hash >> 3) + value + 1; }

APART static void report(void) {
  char line[9];
  for (int i = 7; i >= 0; i--, hash >>= 4)
    line[i] = "0123456789abcdef"[hash & 15];
  line[8] = '\n';
  write(1, line, sizeof line);
}

#define OPERATIONS(bits, Wide)                                                                     \
  APART static void keep##bits(uint##bits##_t value) {                                             \
    mix(value);                                                                                    \
    if (bits > 32)                                                                                 \
      mix((uint64_t)value >> 32);                                                                  \
  }                                                                                                \
  APART static void operations##bits(uint##bits##_t a, uint##bits##_t b) {                         \
    int##bits##_t x = a, y = b;                                                                    \
    int shift = b % bits;                                                                          \
    keep##bits((Wide)a + b), keep##bits((Wide)a - b), keep##bits((Wide)a * b);                     \
    keep##bits(a & b), keep##bits(a | b), keep##bits(a ^ ~b), keep##bits((a | 0x55) ^ 0x1234);     \
    keep##bits((Wide)a << shift), keep##bits(a >> shift), keep##bits(x >> shift);                  \
    keep##bits((Wide)a << 3), keep##bits(a >> 5), keep##bits(x >> 6), keep##bits(a * (Wide)45);    \
    keep##bits(a / b), keep##bits(x % y), keep##bits(a % 10), keep##bits(x / 7);                   \
    keep##bits(x < y ? x : y), keep##bits(a > b ? a : b), keep##bits(x < 0 ? -(Wide)a : a);        \
    mix(x < y), mix(a <= b), mix(a == b), mix(x > 100), mix(a != 1);                               \
    if (x < y) mix(1);                                                                             \
    if (a >= b) mix(2);                                                                            \
    if (a == 1) mix(3);                                                                            \
    if (y > 0) mix(4);                                                                             \
  }

OPERATIONS(8, unsigned)
OPERATIONS(16, unsigned)
OPERATIONS(32, uint32_t)
OPERATIONS(64, uint64_t)

struct record {
  int8_t tiny;
  uint8_t byte;
  int16_t small;
  uint16_t half;
  int32_t word;
  unsigned low : 3, high : 9;
  int64_t large;
};
static struct record records[3];

APART static struct record make(uint64_t value) {
  return (struct record){value, value >> 4, value, value >> 8, value, value & 7, value >> 3, value};
}

APART static void inspect(const struct record *r) {
  mix(r->tiny), mix(r->byte), mix(r->small), mix(r->half), mix(r->word);
  mix(r->low), mix(r->high), keep64(r->large);
}

APART static int32_t many(int32_t a, int8_t b, int64_t c, int16_t d, int32_t e, int32_t f, int32_t g,
                          int64_t h, int32_t i) {
  mix(a), mix(b), keep64(c), mix(d), mix(e), mix(f), mix(g), keep64(h);
  return a ^ b ^ d ^ e ^ f ^ g ^ i;
}

APART static void variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  while (count--)
    mix(va_arg(list, int)), keep64(va_arg(list, uint64_t));
  va_end(list);
}

APART static void choose(int kind) {
  switch (kind) {
  case 0: mix(7); break;
  case 1: keep8(200); break;
  case 2: keep16(40000); // falls through
  case 3: keep32(0xdeadbeef); break;
  case 4: keep64(0x0123456789abcdef); break;
  case 5: variadic(1, 5, (uint64_t)-1); break;
  }
}

APART static int frames(int depth) {
  volatile int16_t large[1100], varying[depth + 1];
  large[0] = large[1099] = varying[depth] = depth;
  int below = depth ? frames(depth - 1) : 0;
  return below + large[0] + large[1099] + varying[depth];
}

int main(void) {
  for (int i = 0; i < COUNT(values); i++) {
    uint64_t a = values[i], b = values[i * 2 % COUNT(values)];
    operations8(a, b), operations16(a, b), operations32(a, b), operations64(a, b);
  }
  report();
  for (int i = 0; i < COUNT(records); i++)
    records[i] = make(values[i + 2]);
  for (int i = 0; i < COUNT(records); i++)
    inspect(&records[i]);
  report();
  mix(many(values[0], values[1], values[2], values[3], values[4], values[1], 7, values[4], -9));
  variadic(2, -1, values[4], 2, values[1]);
  void (*volatile pointer)(int) = choose;
  for (int kind = -1; kind < 7; kind++)
    pointer(kind);
  mix(frames(values[0]));
  report();
  return 0;
}
