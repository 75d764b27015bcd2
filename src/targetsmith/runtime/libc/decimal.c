/* Doubling and halving of exact decimal numbers. */
#include "decimal.h"
#include <string.h>

/* A digit times 2^STEP_LIMIT, and a carry, fit 32 bits. */
enum { STEP_LIMIT = 28 };

static void shift_left(Decimal *decimal, int amount, uint32_t carry) {
  unsigned char *digits = decimal->digits, leading[9];
  for (int index = decimal->count; index-- > 0; carry /= 10) {
    carry += (uint32_t)digits[index] << amount;
    digits[index] = carry % 10;
  }
  int added = 0;
  for (; carry; carry /= 10)
    leading[added++] = carry % 10;
  while (decimal->count + added > decimal->capacity)
    decimal->truncated |= digits[--decimal->count] != 0;
  memmove(digits + added, digits, decimal->count);
  decimal->count += added;
  decimal->point += added;
  while (added)
    *digits++ = leading[--added];
}

static void shift_right(Decimal *decimal, int amount) {
  uint32_t rest = 0, mask = ((uint32_t)1 << amount) - 1;
  int read = 0, written = 0;
  while (rest <= mask)
    rest = rest * 10 + decimal_digit(decimal, read++);
  decimal->point -= read - 1;
  while ((rest || read < decimal->count) && written < decimal->capacity) {
    unsigned digit = rest >> amount;
    rest = (rest & mask) * 10 + decimal_digit(decimal, read++);
    decimal->digits[written++] = digit;
  }
  decimal->truncated |= rest != 0;
  decimal->count = written;
}

void __decimal_append_bits(Decimal *decimal, int count, unsigned bits) {
  shift_left(decimal, count, bits);
}

void __decimal_scale(Decimal *decimal, int exponent) {
  for (;;) {
    while (decimal->count && !decimal->digits[decimal->count - 1])
      decimal->count--;
    if (!exponent || !decimal->count)
      return;
    int step = exponent > STEP_LIMIT ? STEP_LIMIT : exponent < -STEP_LIMIT ? -STEP_LIMIT : exponent;
    if (step > 0)
      shift_left(decimal, step, 0);
    else
      shift_right(decimal, -step);
    exponent -= step;
  }
}
