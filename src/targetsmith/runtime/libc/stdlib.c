/* Integers from text, integer arithmetic, random numbers, sorting and searching. */
#include "internal.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

/* Steps over spaces, a sign and a prefix, and settles the base. Null if no digit follows. */
static const char *find_digits(const char *text, int *base, bool *negative) {
  if (*base < 0 || *base == 1 || *base > 36) {
    errno = EINVAL;
    return NULL;
  }
  while (is_space(*text))
    text++;
  *negative = *text == '-';
  text += *negative || *text == '+';
  bool has_prefix = *text == '0' && lower_case(text[1]) == 'x' && digit_value(text[2]) < 16;
  if (*base == 0)
    *base = has_prefix ? 16 : *text == '0' ? 8 : 10;
  if (*base == 16 && has_prefix)
    text += 2;
  return digit_value(*text) < (unsigned)*base ? text : NULL;
}

/* One for each width, so that reading a long takes no wider arithmetic. */
#define INTEGER_READER(name, Unsigned)                                                      \
  static Unsigned name(const char *text, char **end, int base, bool is_signed) {            \
    bool negative = false, overflowed = false;                                              \
    const char *next = find_digits(text, &base, &negative);                                 \
    Unsigned value = 0, limit = is_signed ? (Unsigned) - 1 / 2 + negative : (Unsigned) - 1; \
    for (unsigned digit; next && (digit = digit_value(*next)) < (unsigned)base; next++) {   \
      overflowed |= value > limit / 64 && value > (limit - digit) / base;                   \
      value = value * base + digit;                                                         \
    }                                                                                       \
    if (end)                                                                                \
      *end = (char *)(next ? next : text);                                                  \
    if (overflowed)                                                                         \
      errno = ERANGE;                                                                       \
    return overflowed ? limit : negative ? -value : value;                                  \
  }

INTEGER_READER(read_long, unsigned long)
INTEGER_READER(read_long_long, unsigned long long)

long strtol(const char *text, char **end, int base) { return read_long(text, end, base, true); }

unsigned long strtoul(const char *text, char **end, int base) {
  return read_long(text, end, base, false);
}

long long strtoll(const char *text, char **end, int base) {
  return read_long_long(text, end, base, true);
}

unsigned long long strtoull(const char *text, char **end, int base) {
  return read_long_long(text, end, base, false);
}

intmax_t strtoimax(const char *text, char **end, int base) { return strtoll(text, end, base); }
uintmax_t strtoumax(const char *text, char **end, int base) { return strtoull(text, end, base); }
int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }

#define ARITHMETIC(prefix, Integer)                                         \
  Integer prefix##abs(Integer value) { return value < 0 ? -value : value; } \
  prefix##div_t prefix##div(Integer dividend, Integer divisor) {            \
    return (prefix##div_t){dividend / divisor, dividend % divisor};         \
  }

ARITHMETIC(, int)
ARITHMETIC(l, long)
ARITHMETIC(ll, long long)
ARITHMETIC(imax, intmax_t)

/* The additive generator r[n] = r[n - 31] + r[n - 3], seeded so as to give glibc's sequence. */
enum { LONG_LAG = 31, SHORT_LAG = 3 };
static uint32_t history[LONG_LAG];
static unsigned char recent;
static bool is_seeded;

void srand(unsigned seed) {
  int32_t word = seed ? seed : 1;
  for (int index = 0; index < LONG_LAG; index++) {
    history[index] = word;
    word = word % 127773 * 16807 - word / 127773 * 2836; /* 16807 * word mod (2^31 - 1) */
    if (word < 0)
      word += INT32_MAX;
  }
  recent = 0;
  is_seeded = true;
  for (int index = 0; index < 10 * LONG_LAG; index++)
    rand();
}

int rand(void) {
  if (!is_seeded)
    srand(1);
  int oldest = recent + SHORT_LAG - (recent + SHORT_LAG < LONG_LAG ? 0 : LONG_LAG);
  uint32_t sum = history[oldest] += history[recent];
  recent = recent + 1 < LONG_LAG ? recent + 1 : 0;
  return sum >> 1 & RAND_MAX;
}

typedef int Comparison(const void *, const void *);

void *bsearch(const void *key, const void *base, size_t count, size_t size, Comparison *compare) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    char *item = (char *)base + middle * size;
    int order = compare(key, item);
    if (order == 0)
      return item;
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}

/* qsort is a merge sort in place, by rotations: stable, with O(n log^2 n) moves and no heap. */
typedef struct {
  size_t size;
  Comparison *compare;
} Order;

#define REVERSE(Unit, start, end)                                                   \
  for (Unit *low = (Unit *)(start), *high = (Unit *)(end); high - low > 1; low++) { \
    Unit unit = *low;                                                               \
    *low = *--high;                                                                 \
    *high = unit;                                                                   \
  }

#define ROTATE(Unit)           \
  REVERSE(Unit, start, middle) \
  REVERSE(Unit, middle, end)   \
  REVERSE(Unit, start, end)

/* Exchanges two adjacent ranges. */
static void rotate(char *start, char *middle, char *end) {
  if (start == middle || middle == end)
    return;
  if (((uintptr_t)start | (uintptr_t)middle | (uintptr_t)end) % sizeof(int)) {
    ROTATE(char);
  } else {
    ROTATE(int);
  }
}

/* How many of the sorted items belong before `key`, which lies before them or after them. */
static size_t count_before(const Order *order, char *items, size_t count, char *key) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    char *item = items + middle * order->size;
    if (key < item ? order->compare(key, item) > 0 : order->compare(item, key) <= 0)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

/* Merges a run of `left` items with the run of `right` items after it. */
static void merge(const Order *order, char *start, size_t left, size_t right) {
  size_t size = order->size;
  while (left && right) {
    char *middle = start + left * size;
    if (order->compare(middle - size, middle) <= 0)
      return;
    size_t left_cut = left / 2, right_cut = (right + 1) / 2;
    if (left == 1 && right == 1)
      left_cut = 0;
    else if (left > right)
      right_cut = count_before(order, middle, right, start + left_cut * size);
    else
      left_cut = count_before(order, start, left, middle + (right_cut - 1) * size);
    rotate(start + left_cut * size, middle, middle + right_cut * size);
    merge(order, start, left_cut, right_cut);
    start += (left_cut + right_cut) * size;
    left -= left_cut;
    right -= right_cut;
  }
}

void qsort(void *base, size_t count, size_t size, Comparison *compare) {
  if (count < 2 || !size)
    return;
  size_t half = count / 2;
  qsort(base, half, size, compare);
  qsort((char *)base + half * size, count - half, size, compare);
  merge(&(Order){size, compare}, base, half, count - half);
}
