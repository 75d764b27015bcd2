/* printf's %f, %e, %g and %a: exact, with ties rounded to even. */
#include "decimal.h"
#include <string.h>

/* Up to 15 bits from `lowest` upwards. Those below the lowest bit of the float are zeros. */
static unsigned bits_at(const Binary *binary, int lowest, int count) {
  unsigned bits = 0;
  for (int bit = lowest + count - 1; bit >= lowest; bit--)
    bits = bits << 1 | (bit >= 0 && bit_at(binary, bit));
  return bits;
}

/* Keeps `count` digits, in base 10 or 16. */
static void round_digits(Decimal *number, int count, unsigned base) {
  if (count >= number->count)
    return;
  unsigned next = decimal_digit(number, count);
  bool breaks_tie = count + 1 < number->count || decimal_digit(number, count - 1) & 1;
  bool rounds_up = next > base / 2 || (next == base / 2 && breaks_tie);
  while (count > 0 && number->digits[count - 1] == (rounds_up ? base - 1 : 0))
    count--;
  if (rounds_up && count == 0) {
    number->digits[count++] = 0;
    number->point++;
  }
  if (rounds_up)
    number->digits[count - 1]++;
  number->count = count > 0 ? count : 0;
}

/* Returns the length. */
static int spell_exponent(char *text, char letter, int exponent, int least_digits) {
  unsigned magnitude = exponent < 0 ? -exponent : exponent;
  int length = 2;
  for (unsigned rest = magnitude; rest || length < 2 + least_digits; rest /= 10)
    length++;
  text[0] = letter;
  text[1] = exponent < 0 ? '-' : '+';
  for (int index = length - 1; index >= 2; index--, magnitude /= 10)
    text[index] = '0' + magnitude % 10;
  return length;
}

/* Puts the point after `whole` digits, and `precision` digits after it. */
static void emit_number(Conversion *conversion, const Decimal *number, int whole, int precision,
                        const char *suffix, int suffix_length) {
  bool has_point = precision || conversion->alternate;
  int first = whole > 0 ? 0 : whole - 1;
  int padding = __begin_field(conversion, whole - first + has_point + precision + suffix_length);
  for (int index = first; index < whole + precision; index++) {
    char digit = digit_character(decimal_digit(number, index), conversion->letter);
    __emit(conversion, &digit, 1);
    if (index == whole - 1)
      __emit(conversion, ".", has_point);
  }
  __emit(conversion, suffix, suffix_length);
  __emit_repeated(conversion, ' ', padding);
}

static void format_decimal(Conversion *conversion, Decimal *number) {
  char style = lower_case(conversion->letter), suffix[8];
  int precision = conversion->precision < 0 ? 6 : conversion->precision;
  if (!number->count)
    number->point = 1;
  if (style == 'g' && precision)
    precision--;
  round_digits(number, precision + (style == 'f' ? number->point : 1), 10);
  int exponent = number->point - 1;
  bool is_fixed = style == 'f' || (style == 'g' && exponent >= -4 && exponent <= precision);
  int whole = is_fixed ? number->point : 1;
  if (style == 'g' && conversion->alternate)
    precision += 1 - whole;
  else if (style == 'g')
    precision = number->count > whole ? number->count - whole : 0;
  char letter = 'E' | (conversion->letter & 0x20);
  int suffix_length = is_fixed ? 0 : spell_exponent(suffix, letter, exponent, 2);
  emit_number(conversion, number, whole, precision, suffix, suffix_length);
}

/* `number` holds the hidden bit, and gets hexadecimal digits after it. */
static void format_hexadecimal(Conversion *conversion, Decimal *number, const Binary *binary,
                               int exponent) {
  char suffix[8], *prefix = conversion->prefix + strlen(conversion->prefix);
  prefix[0] = '0';
  prefix[1] = 'X' | (conversion->letter & 0x20);
  prefix[2] = 0;
  number->count = 1;
  for (int bit = binary->fraction_bits; bit > 0; bit -= 4)
    number->digits[number->count++] = bits_at(binary, bit - 4, 4);
  __decimal_scale(number, 0);
  int length = spell_exponent(suffix, prefix[1] + 'P' - 'X', number->count ? exponent : 0, 1);
  int precision = conversion->precision;
  if (precision < 0)
    precision = number->count ? number->count - 1 : 0;
  round_digits(number, precision + 1, 16);
  emit_number(conversion, number, 1, precision, suffix, length);
}

static void format_special(Conversion *conversion, bool is_nan) {
  bool is_lower = conversion->letter & 0x20;
  conversion->zeros = false;
  int padding = __begin_field(conversion, 3);
  __emit(conversion, is_nan ? (is_lower ? "nan" : "NAN") : (is_lower ? "inf" : "INF"), 3);
  __emit_repeated(conversion, ' ', padding);
}

static void format_binary(Conversion *conversion, const Binary *binary, Decimal *number) {
  int top = binary->size * 8 - 1, fraction_bits = binary->fraction_bits;
  int biased = bits_at(binary, fraction_bits, top - fraction_bits);
  int exponent = (biased ? biased : 1) - binary->bias;
  bool is_special = biased > 2 * binary->bias;
  conversion->prefix[0] = bits_at(binary, top, 1) ? '-' : conversion->sign;
  if (lower_case(conversion->letter) == 'a' && !is_special) {
    number->digits[0] = biased != 0;
    format_hexadecimal(conversion, number, binary, exponent);
    return;
  }
  unsigned partial = fraction_bits % 8, hidden = biased && !is_special;
  unsigned first = *byte_with_bit(binary, fraction_bits) & ((1u << partial) - 1);
  __decimal_append_bits(number, 8, hidden << partial | first);
  for (int bit = fraction_bits - partial - 8; bit >= 0; bit -= 8)
    __decimal_append_bits(number, 8, *byte_with_bit(binary, bit));
  if (is_special) {
    format_special(conversion, number->count);
    return;
  }
  __decimal_scale(number, exponent - fraction_bits);
  format_decimal(conversion, number);
}

/* Apart from each other, so that a double does not take the stack that a long double needs. */
#define FORMATTER(name, Float, type)                                                       \
  __attribute__((noinline)) static void name(Conversion *conversion, va_list *arguments) { \
    Float value = va_arg(*arguments, Float);                                               \
    unsigned char digits[DECIMAL_CAPACITY(type)];                                          \
    Decimal number = {.digits = digits, .capacity = sizeof digits};                        \
    format_binary(conversion, &BINARY(value, type), &number);                              \
  }

FORMATTER(format_double, double, DBL)
FORMATTER(format_long_double, long double, LDBL)

void __format_float(Conversion *conversion, va_list *arguments) {
  if (conversion->modifier == 'L' && LDBL_MANT_DIG > DBL_MANT_DIG)
    format_long_double(conversion, arguments);
  else
    format_double(conversion, arguments);
}
