/* Text to floats, correctly rounded: scale the exact number into [1/2, 1), then take its bits. */
#include "decimal.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Beyond any format's range, in either base. */
enum { EXPONENT_LIMIT = 2 * (LDBL_MANT_DIG - LDBL_MIN_EXP) };

static bool starts_with(const char *text, const char *word) {
  while (*word && lower_case(*text) == *word)
    text++, word++;
  return !*word;
}

/* Adds `value` at bit `position`, with carries. */
static void add_at(const Binary *binary, int position, uint32_t value) {
  value <<= position & 7;
  for (; value && position / 8 < binary->size; position += 8, value >>= 8) {
    unsigned char *byte = byte_with_bit(binary, position);
    *byte = value += *byte;
  }
}

static void make_infinite(const Binary *binary) {
  add_at(binary, binary->fraction_bits, 2 * binary->bias + 1);
}

/* Reads digits with an optional point, and returns their end. The value is the Decimal times
   10^exponent, or for hexadecimal digits times 2^exponent. */
static const char *read_digits(const char *text, unsigned base, Decimal *number, long *exponent) {
  int limit = base == 10 ? number->capacity : number->capacity < 200 ? 8 : 32, kept = 0;
  int weight = base == 10 ? 1 : 4;
  for (bool after_point = false;; text++) {
    unsigned digit = digit_value(*text);
    if (*text == '.' && !after_point) {
      after_point = true;
      continue;
    }
    if (digit >= base)
      return text;
    if (after_point)
      *exponent -= weight;
    if (kept == limit) {
      number->truncated |= digit != 0;
      *exponent += weight;
    } else if (kept || digit) {
      kept++;
      if (base == 10)
        number->digits[number->point++] = digit, number->count++;
      else
        __decimal_append_bits(number, 4, digit);
    }
  }
}

static const char *read_exponent(const char *text, char letter, long *exponent) {
  if (lower_case(*text) != letter)
    return text;
  const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
  if (!is_digit(*digits))
    return text;
  long value = 0;
  for (; is_digit(*digits); digits++)
    if (value < 100000000)
      value = value * 10 + (*digits - '0');
  *exponent += text[1] == '-' ? -value : value;
  return digits;
}

static int clamp(long exponent) {
  return exponent > EXPONENT_LIMIT    ? EXPONENT_LIMIT
         : exponent < -EXPONENT_LIMIT ? -EXPONENT_LIMIT
                                      : exponent;
}

/* Removes the next `count` bits, at most 8, from a number below 1. */
static unsigned take_bits(Decimal *number, int count) {
  unsigned bits = 0;
  int used = 0;
  __decimal_scale(number, count);
  for (; used < number->point; used++)
    bits = bits * 10 + decimal_digit(number, used);
  while (used < number->count && !number->digits[used])
    used++;
  number->point -= used;
  number->count = used < number->count ? number->count - used : 0;
  memmove(number->digits, number->digits + used, number->count);
  return bits;
}

/* Stores a number other than zero, times 2^exponent. Returns whether it is within range. */
static bool round_to_binary(Decimal *number, int exponent, const Binary *binary) {
  int lowest = 1 - binary->bias, precision = binary->fraction_bits + 1;
  while (number->point != 0 || number->digits[0] < 5) {
    int places = number->point < -9 ? -9 : number->point > 9 ? 9 : number->point;
    int step = places ? -3 * places : 1;
    __decimal_scale(number, step);
    exponent -= step;
    if (places >= 0 ? places && exponent > binary->bias + 4 : exponent < lowest - precision)
      break;
  }
  if (--exponent > binary->bias) {
    make_infinite(binary);
    return false;
  }
  bool is_subnormal = exponent < lowest;
  if (is_subnormal)
    precision -= lowest - exponent;
  else
    add_at(binary, binary->fraction_bits, exponent - lowest);
  if (precision < 0)
    return false;
  while (precision > 0) {
    int count = precision < 8 ? precision : 8;
    precision -= count;
    add_at(binary, precision, take_bits(number, count));
  }
  bool has_half = take_bits(number, 1), has_more = number->count || number->truncated;
  add_at(binary, 0, has_half && (has_more || bit_at(binary, 0)));
  bool is_exponent_odd = bit_at(binary, binary->fraction_bits);
  if (!is_subnormal)
    return exponent < binary->bias || !is_exponent_odd;
  /* It underflows if it is inexact, and would be subnormal even with one more bit. */
  return !(has_half || has_more) || (is_exponent_odd && take_bits(number, 1));
}

static bool starts_number(const char *text, unsigned base) {
  return digit_value(text[*text == '.']) < base;
}

static const char *read_finite(const char *text, const Binary *binary, Decimal *number) {
  bool is_hexadecimal = *text == '0' && lower_case(text[1]) == 'x' && starts_number(text + 2, 16);
  long exponent = 0;
  text = read_digits(text + 2 * is_hexadecimal, is_hexadecimal ? 16 : 10, number, &exponent);
  text = read_exponent(text, is_hexadecimal ? 'p' : 'e', &exponent);
  if (!is_hexadecimal)
    number->point = clamp(number->point + exponent);
  if (number->count && !round_to_binary(number, is_hexadecimal ? clamp(exponent) : 0, binary))
    errno = ERANGE;
  return text;
}

static const char *read_nan(const char *text, const Binary *binary) {
  make_infinite(binary);
  add_at(binary, binary->fraction_bits - 1, 1);
  if (*text != '(')
    return text;
  const char *end = text + 1;
  while (digit_value(*end) < 36 || *end == '_')
    end++;
  return *end == ')' ? end + 1 : text;
}

/* `binary` starts as zero. */
static char *read_float(const char *start, const Binary *binary, Decimal *number) {
  const char *text = start;
  while (is_space(*text))
    text++;
  bool negative = *text == '-';
  text += negative || *text == '+';
  if (starts_number(text, 10)) {
    text = read_finite(text, binary, number);
  } else if (starts_with(text, "inf")) {
    make_infinite(binary);
    text += starts_with(text, "infinity") ? 8 : 3;
  } else if (starts_with(text, "nan")) {
    text = read_nan(text + 3, binary);
  } else {
    return (char *)start;
  }
  add_at(binary, binary->size * 8 - 1, negative);
  return (char *)text;
}

#define READER(name, Float, type)                                   \
  Float name(const char *text, char **end) {                        \
    Float value = 0;                                                \
    unsigned char digits[DECIMAL_CAPACITY(type)];                   \
    Decimal number = {.digits = digits, .capacity = sizeof digits}; \
    char *stop = read_float(text, &BINARY(value, type), &number);   \
    if (end)                                                        \
      *end = stop;                                                  \
    return value;                                                   \
  }

READER(strtof, float, FLT)
READER(strtod, double, DBL)
READER(strtold, long double, LDBL)

double atof(const char *text) { return strtod(text, NULL); }

const char *__scan_float(const char *text, char modifier, void *destination) {
  char *end;
  int error = errno;
  strtof(text, &end);
  errno = error;
  if (end == text || !destination)
    return end;
  if (modifier == 'L')
    *(long double *)destination = strtold(text, NULL);
  else if (modifier == 'l')
    *(double *)destination = strtod(text, NULL);
  else
    *(float *)destination = strtof(text, NULL);
  return end;
}
