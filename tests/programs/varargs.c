/* Variadic functions, and more arguments than there are registers. */
#include <stdarg.h>

#include "common.h"

struct point {
  int16_t x, y, z;
};

APART static void take(const char *kinds, va_list list) {
  for (; *kinds; kinds++) {
    if (*kinds == 'i') mix(va_arg(list, int));
    if (*kinds == 'l') mix(va_arg(list, long));
    if (*kinds == 'q') mix(va_arg(list, long long));
    if (*kinds == 's') mix(*va_arg(list, char *));
    if (*kinds == 'p') mix(va_arg(list, struct point).z);
  }
}

APART static void twice(const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  take(kinds, list), take(kinds, copy);
  va_end(copy), va_end(list);
  report(kinds);
}

APART int64_t many(int8_t a, int64_t b, uint8_t c, int32_t d, int16_t e, int64_t f, uint16_t g,
                   int8_t h, int32_t i, int64_t j) {
  return a + 2 * b + c - d + e - f + g + h + i + j;
}

int main(void) {
  twice("iqils", (signed char)-3, 0x123456789abcLL, 4, -100000L, "text");
  twice("qqiqpi", -1LL, 2LL, 3, 4LL << 40, (struct point){5, 6, -7}, 8);
  twice("iiiiiiiiiii", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
  __typeof__(many) *volatile call = many;
  printf("%lld\n", (long long)call(-1, 1LL << 35, 200, -70000, -300, 6, 60000, -8, 9, -(1LL << 50)));
  printf("[%5d] [%-5s] [%c] [%04x] [%+ld] [%.2s]\n", -42, "ab", 'z', 255u, 100000L, "cut");
}
