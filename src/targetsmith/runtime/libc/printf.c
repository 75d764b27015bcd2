/* The printf family, apart from floats. It divides nothing wider than a pointer. */
#include "internal.h"
#include <string.h>

__attribute__((weak)) void __format_float(Conversion *, va_list *);

void __emit(Conversion *conversion, const char *text, size_t length) {
  if (conversion->written >= 0 && __write_stream(conversion->stream, text, length))
    conversion->written = (unsigned)conversion->written + length;
  else
    conversion->written = EOF;
}

void __emit_repeated(Conversion *conversion, char character, int count) {
  for (; count > 0; count--)
    __emit(conversion, &character, 1);
}

int __begin_field(Conversion *conversion, int length) {
  int prefix_length = strlen(conversion->prefix);
  int padding = conversion->width - length - prefix_length;
  int before = conversion->left ? 0 : padding;
  if (!conversion->zeros)
    __emit_repeated(conversion, ' ', before);
  __emit(conversion, conversion->prefix, prefix_length);
  if (conversion->zeros)
    __emit_repeated(conversion, '0', before);
  return padding - before;
}

static void emit_field(Conversion *conversion, int zeros, const char *text, int length) {
  int padding = __begin_field(conversion, zeros + length);
  __emit_repeated(conversion, '0', zeros);
  __emit(conversion, text, length);
  __emit_repeated(conversion, ' ', padding);
}

/* A wide character that is not ASCII prints as a question mark. */
static void format_string(Conversion *conversion, const char *text, const wchar_t *wide) {
  int length = 0;
  if (!text)
    text = (unsigned)conversion->precision < 6 ? "" : "(null)";
  while (length != conversion->precision && (wide ? wide[length] : text[length]))
    length++;
  conversion->zeros = false;
  int padding = __begin_field(conversion, length);
  for (; wide && length; length--, wide++)
    __emit_repeated(conversion, *wide & ~127 ? '?' : *wide, 1);
  __emit(conversion, text, length);
  __emit_repeated(conversion, ' ', padding);
}

/* Divides in place, a byte at a time where the value is wide, and returns the remainder. */
static inline unsigned take_digit(unsigned long long *value, unsigned base) {
  size_t rest = *value;
  if (rest == *value) {
    *value = rest / base;
    return rest - (size_t)*value * base;
  }
  unsigned remainder = 0;
  for (unsigned byte = 0; byte < sizeof *value; byte++) {
    remainder = remainder << 8 | (unsigned)(*value >> 56);
    *value = *value << 8 | remainder / base;
    remainder %= base;
  }
  return remainder;
}

static void format_integer(Conversion *conversion, unsigned long long value) {
  char letter = conversion->letter, digits[sizeof value * 8];
  char *end = digits + sizeof digits, *first = end;
  unsigned base = letter == 'o' ? 8 : lower_case(letter) == 'x' ? 16 : letter == 'b' ? 2 : 10;
  if (conversion->alternate && value && (base == 16 || base == 2)) {
    conversion->prefix[0] = '0';
    conversion->prefix[1] = letter;
  }
  while (value)
    *--first = digit_character(take_digit(&value, base), letter);
  int length = end - first, least = conversion->precision;
  if (least < 0)
    least = 1;
  else
    conversion->zeros = false;
  int zeros = least > length ? least - length : conversion->alternate && base == 8;
  emit_field(conversion, zeros, first, length);
}

static inline long long next_signed(va_list *arguments, size_t size) {
  if (size > sizeof(long))
    return va_arg(*arguments, long long);
  if (size > sizeof(int))
    return va_arg(*arguments, long);
  int value = va_arg(*arguments, int);
  return size == 1 ? (signed char)value : size == sizeof(short) ? (short)value : value;
}

static inline unsigned long long without_sign(long long value, size_t size) {
  if (size == 8)
    return value;
  return size == 4 ? (uint32_t)value : size == 2 ? (uint16_t)value : (uint8_t)value;
}

size_t __integer_size(const char **format) {
  char letter = *(*format)++;
  if (letter == 'h' || letter == 'l') {
    bool is_doubled = **format == letter;
    *format += is_doubled;
    if (letter == 'h')
      return is_doubled ? 1 : sizeof(short);
    return is_doubled ? sizeof(long long) : sizeof(long);
  }
  if (letter == 'z' || letter == 't')
    return sizeof(size_t);
  if (letter == 'j' || letter == 'L')
    return sizeof(long long);
  --*format;
  return sizeof(int);
}

void __store_integer(void *destination, size_t size, unsigned long long value) {
  if (size == 1)
    *(uint8_t *)destination = value;
  else if (size == 2)
    *(uint16_t *)destination = value;
  else if (size == 4)
    *(uint32_t *)destination = value;
  else
    *(uint64_t *)destination = value;
}

static void convert(Conversion *conversion, size_t size, va_list *arguments) {
  char letter = conversion->letter, lower = lower_case(letter);
  if (letter == 'd' || letter == 'i' || letter == 'u' || letter == 'o' || letter == 'b' ||
      lower == 'x') {
    long long value = next_signed(arguments, size);
    unsigned long long magnitude = without_sign(value, size);
    if (letter == 'd' || letter == 'i') {
      conversion->prefix[0] = value < 0 ? '-' : conversion->sign;
      magnitude = value < 0 ? -(unsigned long long)value : (unsigned long long)value;
    }
    format_integer(conversion, magnitude);
  } else if (letter == 'c') {
    char character = va_arg(*arguments, int);
    conversion->zeros = false;
    emit_field(conversion, 0, &character, 1);
  } else if (letter == 's' || letter == 'p' || letter == 'n') {
    void *pointer = va_arg(*arguments, void *);
    if (letter == 'n') {
      __store_integer(pointer, size, conversion->written);
    } else if (letter == 's' || !pointer) {
      format_string(conversion, letter == 's' ? pointer : "(nil)",
                    conversion->modifier == 'l' ? pointer : NULL);
    } else {
      conversion->letter = 'x';
      conversion->alternate = true;
      format_integer(conversion, (uintptr_t)pointer);
    }
  } else if ((lower == 'a' || (lower >= 'e' && lower <= 'g')) && __format_float) {
    __format_float(conversion, arguments);
  } else {
    __emit(conversion, "%", 1);
    __emit(conversion, &letter, letter != '%');
  }
}

static int read_number(const char **format, va_list *arguments) {
  unsigned number = 0;
  if (**format == '*') {
    ++*format;
    return va_arg(*arguments, int);
  }
  while (is_digit(**format))
    number = number * 10 + (*(*format)++ - '0');
  return number;
}

/* Reads the flags, the width and the precision. */
static inline const char *read_options(Conversion *conversion, const char *format, va_list *rest) {
  conversion->left = conversion->zeros = conversion->alternate = false;
  conversion->sign = conversion->prefix[0] = conversion->prefix[1] = conversion->prefix[2] = 0;
  for (;; format++) {
    if (*format == '-')
      conversion->left = true;
    else if (*format == '0')
      conversion->zeros = true;
    else if (*format == '#')
      conversion->alternate = true;
    else if (*format == '+' || *format == ' ')
      conversion->sign |= *format; /* '+' has every bit of ' ', and so prevails */
    else if (*format != '\'')
      break;
  }
  int width = read_number(&format, rest);
  conversion->left |= width < 0;
  conversion->width = width < 0 ? -(unsigned)width : (unsigned)width;
  conversion->precision = -1;
  if (*format == '.') {
    format++;
    conversion->precision = read_number(&format, rest);
  }
  return format;
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
  Conversion conversion;
  conversion.stream = stream;
  conversion.written = 0;
  va_list rest;
  va_copy(rest, arguments);
  for (;;) {
    const char *text = format;
    while (*format && *format != '%')
      format++;
    __emit(&conversion, text, format - text);
    if (!*format)
      break;
    const char *cursor = read_options(&conversion, format + 1, &rest);
    conversion.modifier = *cursor;
    size_t size = __integer_size(&cursor);
    conversion.letter = *cursor;
    if (!conversion.letter)
      break;
    convert(&conversion, size, &rest);
    format = cursor + 1;
  }
  va_end(rest);
  return conversion.written;
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
  FILE stream = {.buffer = text, .capacity = size ? size - 1 : 0, .descriptor = NO_DESCRIPTOR};
  int written = vfprintf(&stream, format, arguments);
  if (size)
    text[stream.count] = 0;
  return written;
}

int vprintf(const char *format, va_list arguments) { return vfprintf(stdout, format, arguments); }

int vsprintf(char *text, const char *format, va_list arguments) {
  return vsnprintf(text, SIZE_MAX, format, arguments);
}

int printf(const char *format, ...) { RETURN_VARIADIC(vfprintf, stdout); }
int fprintf(FILE *stream, const char *format, ...) { RETURN_VARIADIC(vfprintf, stream); }
int sprintf(char *text, const char *format, ...) { RETURN_VARIADIC(vsprintf, text); }

int snprintf(char *text, size_t size, const char *format, ...) {
  RETURN_VARIADIC(vsnprintf, text, size);
}

/* On some triples, clang renames the calls that pass no floats. */
int iprintf(const char *format, ...) { RETURN_VARIADIC(vfprintf, stdout); }
int fiprintf(FILE *stream, const char *format, ...) { RETURN_VARIADIC(vfprintf, stream); }
int siprintf(char *text, const char *format, ...) { RETURN_VARIADIC(vsprintf, text); }
