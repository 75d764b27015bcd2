/* What the parts of the C library share. Programs may define any standard name that they do not
   take from us, so the library calls itself only by standard C's names and reserved ones. */
#pragma once
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

intptr_t __host_call(intptr_t number, intptr_t first, intptr_t second, intptr_t third);

/* Set by the first buffered output, so that a program without any links none of stdio. */
extern void (*__flush_at_exit)(void);

/* Set by `signal`. */
extern void (*__before_abort)(void);

/* A signal ends a program with this status plus its number, as a shell would report it. */
enum { SIGNAL_STATUS = 128 };
enum { NO_DESCRIPTOR = -1 };

static inline int fail(int error) {
  errno = error;
  return -1;
}

/* A standard stream, or else a string that sprintf fills or sscanf reads. */
struct __stream {
  char *buffer;
  size_t capacity;
  size_t count;    /* of the bytes in the buffer */
  size_t position; /* of the next byte to read */
  signed char descriptor;
  char buffering;
  bool at_end, failed, has_pushed;
  unsigned char pushed;
};

/* Returns whether all was written. */
bool __write_stream(FILE *, const char *, size_t);

/* The size that a length modifier of printf or scanf gives an integer. Steps over the modifier. */
size_t __integer_size(const char **format);
void __store_integer(void *destination, size_t size, unsigned long long value);

/* One conversion of printf, and the count of all that the call has written. */
typedef struct {
  FILE *stream;
  int written;
  int width, precision; /* the precision is negative if there is none */
  bool left, zeros, alternate;
  char sign, modifier, letter;
  char prefix[4]; /* the sign and 0x */
} Conversion;

void __emit(Conversion *, const char *, size_t);
void __emit_repeated(Conversion *, char, int count);
/* Emits the padding and the prefix before `length` characters. Returns the padding due after. */
int __begin_field(Conversion *, int length);

/* Callers refer to these two weakly; the driver links them only for a program that has floats. */
void __format_float(Conversion *, va_list *);
/* Converts to float, double or long double as `modifier` is 0, l or L. Returns the end. */
const char *__scan_float(const char *text, char modifier, void *destination);

static inline bool is_digit(int character) { return (unsigned)character - '0' < 10; }
static inline bool is_space(int character) {
  return character == ' ' || (unsigned)character - '\t' < 5;
}
static inline int lower_case(int character) { return character | 0x20; }

/* 36 for a character that is no digit in any base. */
static inline unsigned digit_value(int character) {
  if (is_digit(character))
    return character - '0';
  unsigned letter = (unsigned)lower_case(character) - 'a';
  return letter < 26 ? letter + 10 : 36;
}

/* `letter` gives its case to the digits above 9. */
static inline char digit_character(unsigned value, char letter) {
  return value < 10 ? '0' + value : ('A' - 10 + value) | (letter & 0x20);
}

/* The body of a function whose last named parameter is `format`. */
#define RETURN_VARIADIC(function, ...)                   \
  va_list arguments;                                     \
  va_start(arguments, format);                           \
  int result = function(__VA_ARGS__, format, arguments); \
  va_end(arguments);                                     \
  return result
