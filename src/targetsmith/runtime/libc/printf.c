/* The printf family, apart from floats. It is written to be small, and so neither
   multiplies nor divides. */
#include "internal.h"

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
  int prefix_length = 0;
  while (conversion->prefix[prefix_length])
    prefix_length++;
  int padding = conversion->width - length - prefix_length;
  int before = conversion->left ? 0 : padding;
  if (!conversion->zeros)
    __emit_repeated(conversion, ' ', before);
  __emit(conversion, conversion->prefix, prefix_length);
  if (conversion->zeros)
    __emit_repeated(conversion, '0', before);
  return padding - before;
}

/* Appends a bit to the number whose digits lie from `first` to `end`. Returns the new `first`. */
static inline char *append_bit(char *first, char *end, unsigned base, unsigned carry) {
  while (end != first) {
    unsigned digit = *--end * 2 + carry;
    carry = digit >= base;
    *end = carry ? digit - base : digit;
  }
  if (carry)
    *--first = 1;
  return first;
}

/* Writes the digits before `end`, none for zero. Returns the first. */
static inline char *spell(char *end, unsigned long long value, unsigned base, char letter) {
  char *first = end;
  int bits = 64;
  for (; bits && !(value >> 56); bits -= 8)
    value <<= 8;
  for (; bits; bits--, value <<= 1)
    first = append_bit(first, end, base, value >> 63);
  while (end-- != first)
    *end = digit_character(*end, letter);
  return first;
}

static inline unsigned long long next_integer(va_list *arguments, size_t size, bool is_signed) {
  if (size > sizeof(long) || (size > sizeof(int) && sizeof(long) == sizeof(long long)))
    return va_arg(*arguments, long long);
  unsigned long value = size > sizeof(int) ? va_arg(*arguments, long) : va_arg(*arguments, int);
  int unused = (sizeof value - size) * 8;
  value <<= unused;
  return is_signed ? (long long)((long)value >> unused) : (long long)(value >> unused);
}

__attribute__((minsize)) size_t __integer_size(const char **format) {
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

/* What a conversion prints between its prefix and its padding. */
typedef struct {
  int zeros, length;
  const char *text;
  const wchar_t *wide; /* in place of the text */
} Field;

static inline Field string_field(Conversion *conversion, const char *text, const wchar_t *wide) {
  int length = 0;
  if (!text)
    text = (unsigned)conversion->precision < 6 ? "" : "(null)";
  while (length != conversion->precision && (wide ? wide[length] : text[length]))
    length++;
  conversion->zeros = false;
  return (Field){0, length, text, wide};
}

static inline Field integer_field(Conversion *conversion, unsigned long long value, char *end) {
  char letter = conversion->letter;
  unsigned base = letter == 'o' ? 8 : lower_case(letter) == 'x' ? 16 : letter == 'b' ? 2 : 10;
  char *first = spell(end, value, base, letter);
  int length = end - first, least = conversion->precision, zeros = 0;
  if (conversion->alternate && base == 8) {
    zeros = 1;
  } else if (conversion->alternate && base != 10 && length) {
    conversion->prefix[0] = '0';
    conversion->prefix[1] = letter;
  }
  if (least < 0)
    least = 1;
  else
    conversion->zeros = false;
  return (Field){least > length ? least - length : zeros, length, first, NULL};
}

/* A wide character that is not ASCII prints as a question mark. */
static inline void emit_field(Conversion *conversion, Field field) {
  int padding = __begin_field(conversion, field.zeros + field.length);
  __emit_repeated(conversion, '0', field.zeros);
  for (; field.wide && field.length; field.length--, field.wide++)
    __emit_repeated(conversion, *field.wide & ~127 ? '?' : *field.wide, 1);
  __emit(conversion, field.text, field.length);
  __emit_repeated(conversion, ' ', padding);
}

#define LETTER(letter) (1UL << (letter - 'a'))
#define INTEGERS (LETTER('b') | LETTER('d') | LETTER('i') | LETTER('o') | LETTER('u'))
#define POINTERS (LETTER('n') | LETTER('p') | LETTER('s'))
#define FLOATS (LETTER('a') | LETTER('e') | LETTER('f') | LETTER('g'))

/* Letters are tested as sets, which take less room than a table of jumps. */
static inline void convert(Conversion *conversion, size_t size, va_list *arguments) {
  char letter = conversion->letter, lower = lower_case(letter), digits[sizeof(long long) * 8];
  unsigned long either_case = (unsigned)lower - 'a' < 26 ? LETTER(lower) : 0;
  unsigned long small = letter == lower ? either_case : 0;
  bool is_signed = small & (LETTER('d') | LETTER('i'));
  unsigned long long value;
  Field field = {0, 1, digits, NULL};
  if (small & INTEGERS || lower == 'x') {
    value = next_integer(arguments, size, is_signed);
    if (is_signed)
      conversion->prefix[0] = (long long)value < 0 ? (value = -value, '-') : conversion->sign;
  integer:
    field = integer_field(conversion, value, digits + sizeof digits);
  } else if (letter == 'c') {
    digits[0] = va_arg(*arguments, int);
    conversion->zeros = false;
  } else if (small & POINTERS) {
    void *pointer = va_arg(*arguments, void *);
    if (letter == 'n')
      return __store_integer(pointer, size, conversion->written);
    if (letter == 'p' && pointer) {
      conversion->letter = 'x';
      conversion->alternate = true;
      value = (uintptr_t)pointer;
      goto integer;
    }
    const wchar_t *wide = conversion->modifier == 'l' ? pointer : NULL;
    field = string_field(conversion, letter == 's' ? pointer : "(nil)", wide);
  } else if (either_case & FLOATS && __format_float) {
    return __format_float(conversion, arguments);
  } else {
    digits[0] = '%';
    digits[1] = letter;
    return __emit(conversion, digits, letter == '%' ? 1 : 2);
  }
  emit_field(conversion, field);
}

__attribute__((minsize)) static int read_number(const char **format, va_list *arguments) {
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

__attribute__((minsize)) int vfprintf(FILE *stream, const char *format, va_list arguments) {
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
