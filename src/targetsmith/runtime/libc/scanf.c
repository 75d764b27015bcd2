/* The scanf family. It looks one character ahead, and no further. */
#include "internal.h"
#include <string.h>

__attribute__((weak)) const char *__scan_float(const char *, char, void *);

enum { FLOAT_TEXT_LIMIT = __SIZEOF_POINTER__ > 2 ? 512 : 64 };

typedef struct {
  FILE *stream;
  size_t consumed;
  size_t room; /* what is left of the field's width */
} Scanner;

static int peek(Scanner *scanner) {
  return scanner->room ? ungetc(fgetc(scanner->stream), scanner->stream) : EOF;
}

static int take(Scanner *scanner) {
  scanner->room--;
  scanner->consumed++;
  return fgetc(scanner->stream);
}

static void skip_spaces(Scanner *scanner) {
  while (is_space(peek(scanner)))
    take(scanner);
}

static bool scan_integer(Scanner *scanner, unsigned base, size_t size, void *destination) {
  bool negative = peek(scanner) == '-', found = false;
  unsigned long long value = 0;
  if (negative || peek(scanner) == '+')
    take(scanner);
  if ((base == 0 || base == 16) && peek(scanner) == '0') {
    take(scanner);
    found = true;
    if (lower_case(peek(scanner)) == 'x') {
      take(scanner);
      base = 16;
    }
  }
  if (base == 0)
    base = found ? 8 : 10;
  for (; digit_value(peek(scanner)) < base; found = true)
    value = value * base + digit_value(take(scanner));
  if (found && destination)
    __store_integer(destination, size, negative ? -value : value);
  return found;
}

/* The characters of a float as they are gathered. */
typedef struct {
  Scanner *scanner;
  size_t length;
  char text[FLOAT_TEXT_LIMIT + 1];
} Token;

static bool gather_if(Token *token, bool wanted) {
  wanted &= token->length < FLOAT_TEXT_LIMIT;
  if (wanted)
    token->text[token->length++] = take(token->scanner);
  return wanted;
}

static bool gather_letter(Token *token, char letter) {
  return gather_if(token, lower_case(peek(token->scanner)) == letter);
}

static bool gather_word(Token *token, const char *word) {
  while (*word && gather_letter(token, *word))
    word++;
  return !*word;
}

static void gather_sign(Token *token) {
  gather_if(token, peek(token->scanner) == '-' || peek(token->scanner) == '+');
}

static void gather_digits(Token *token, unsigned base) {
  while (gather_if(token, digit_value(peek(token->scanner)) < base))
    continue;
}

static bool scan_float(Scanner *scanner, char modifier, void *destination) {
  Token token;
  token.scanner = scanner;
  token.length = 0;
  gather_sign(&token);
  size_t sign_length = token.length;
  if (!gather_word(&token, "infinity") && token.length == sign_length &&
      !gather_word(&token, "nan") && token.length == sign_length) {
    bool is_hexadecimal = gather_if(&token, peek(scanner) == '0') && gather_letter(&token, 'x');
    gather_digits(&token, is_hexadecimal ? 16 : 10);
    if (gather_if(&token, peek(scanner) == '.'))
      gather_digits(&token, is_hexadecimal ? 16 : 10);
    if (token.length > sign_length && gather_letter(&token, is_hexadecimal ? 'p' : 'e')) {
      gather_sign(&token);
      gather_digits(&token, 10);
    }
  }
  token.text[token.length] = 0;
  if (token.length == FLOAT_TEXT_LIMIT || (destination && !__scan_float))
    return false;
  if (!__scan_float)
    return token.length > sign_length;
  return __scan_float(token.text, modifier, destination) != token.text;
}

/* Null if there is no closing bracket. One that comes first is a member. */
static const char *end_of_set(const char *set) {
  set += *set == '^';
  return *set ? strchr(set + 1, ']') : NULL;
}

/* `set` follows the opening bracket and ends at `end`. */
static bool is_in_set(int character, const unsigned char *set, const unsigned char *end) {
  bool inverted = *set == '^';
  for (set += inverted; set < end; set++) {
    int low = *set;
    if (end - set > 2 && set[1] == '-' && set[2] >= low)
      set += 2;
    if (low <= character && character <= *set)
      return !inverted;
  }
  return inverted;
}

/* For %c, %s and %[, whose letter is at `format` and whose last character is at `end`. */
static bool scan_text(Scanner *scanner, const char *format, const char *end, char *destination) {
  size_t length = 0;
  for (int next; (next = peek(scanner)) != EOF; length++) {
    if (*format == 's' && is_space(next))
      break;
    if (*format == '[' && !is_in_set(next, (const void *)(format + 1), (const void *)end))
      break;
    take(scanner);
    if (destination)
      destination[length] = next;
  }
  if (length && destination && *format != 'c')
    destination[length] = 0;
  return length;
}

typedef enum { MISMATCH, END_OF_INPUT, SKIPPED, ASSIGNED } Outcome;

static Outcome match_character(Scanner *scanner, unsigned char character) {
  if (peek(scanner) != character)
    return peek(scanner) == EOF ? END_OF_INPUT : MISMATCH;
  take(scanner);
  return SKIPPED;
}

/* Starts after a percent sign, and leaves `*format` at the last character of the conversion. */
static Outcome convert(Scanner *scanner, const char **format, va_list *arguments) {
  bool assigns = **format != '*', matched;
  size_t width = 0;
  for (*format += !assigns; is_digit(**format); ++*format)
    width = width * 10 + (**format - '0');
  char modifier = **format;
  size_t size = __integer_size(format);
  const char *start = *format, letter = *start;
  if (letter == '[')
    *format = end_of_set(start + 1);
  if (!letter || !*format)
    return MISMATCH;
  if (letter != 'c' && letter != '[' && letter != 'n')
    skip_spaces(scanner);
  if (letter == '%')
    return match_character(scanner, '%');
  void *destination = assigns ? va_arg(*arguments, void *) : NULL;
  if (letter == 'n') {
    if (assigns)
      __store_integer(destination, size, scanner->consumed);
    return SKIPPED;
  }
  if (peek(scanner) == EOF)
    return END_OF_INPUT;
  scanner->room = width ? width : letter == 'c' ? 1 : SIZE_MAX;
  if (strchr("cs[", letter))
    matched = scan_text(scanner, start, *format, destination);
  else if (strchr("aefg", lower_case(letter)))
    matched = scan_float(scanner, modifier, destination);
  else if (strchr("xXp", letter))
    matched = scan_integer(scanner, 16, letter == 'p' ? sizeof(void *) : size, destination);
  else
    matched = strchr("diou", letter) && scan_integer(scanner,
                                                     letter == 'i'   ? 0
                                                     : letter == 'o' ? 8
                                                                     : 10,
                                                     size, destination);
  return !matched ? MISMATCH : assigns ? ASSIGNED : SKIPPED;
}

int vfscanf(FILE *stream, const char *format, va_list arguments) {
  Scanner scanner = {.stream = stream};
  Outcome outcome = SKIPPED;
  int assigned = 0;
  va_list rest;
  va_copy(rest, arguments);
  for (; *format; format++) {
    scanner.room = SIZE_MAX;
    if (is_space(*format)) {
      skip_spaces(&scanner);
      continue;
    }
    if (*format == '%') {
      format++;
      outcome = convert(&scanner, &format, &rest);
    } else {
      outcome = match_character(&scanner, *format);
    }
    if (outcome < SKIPPED)
      break;
    assigned += outcome == ASSIGNED;
  }
  va_end(rest);
  return outcome == END_OF_INPUT && !assigned ? EOF : assigned;
}

int vsscanf(const char *text, const char *format, va_list arguments) {
  FILE stream = {.buffer = (char *)text, .count = strlen(text), .descriptor = NO_DESCRIPTOR};
  return vfscanf(&stream, format, arguments);
}

int vscanf(const char *format, va_list arguments) { return vfscanf(stdin, format, arguments); }
int scanf(const char *format, ...) { RETURN_VARIADIC(vfscanf, stdin); }
int fscanf(FILE *stream, const char *format, ...) { RETURN_VARIADIC(vfscanf, stream); }
int sscanf(const char *text, const char *format, ...) { RETURN_VARIADIC(vsscanf, text); }
