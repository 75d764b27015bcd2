/* Numbers to text and back. */
#include "random.h"
#include <errno.h>

static char format[32], text[6000];

static void choose_format(const char *length, const char *letters) {
  char *end = format;
  *end++ = '%';
  for (const char *flag = "-+ #0"; *flag; flag++)
    if (below(4) == 0)
      *end++ = *flag;
  if (below(2))
    end += sprintf(end, "%u", 1 + below(30));
  if (below(3))
    end += sprintf(end, ".%u", below(below(4) ? 8 : 60));
  char letter = letters[below(strlen(letters))];
  /* glibc drops the zeros of %#g when rounding carries into a new exponent. */
  sprintf(end, "%s%c|", length, (letter | 32) == 'g' && strchr(format, '#') ? 'e' : letter);
  printf(" %s", format);
}

#define PRINT(length, letters, value) choose_format(length, letters), show(printf(format, value))

#define READ(function, display, ...)              \
  {                                               \
    char *end;                                    \
    errno = 0;                                    \
    display(function(text, &end, ##__VA_ARGS__)); \
    show(end - text), show(errno == ERANGE);      \
  }

static void choose_text(void) {
  static const char *pieces[] = {"0",         "1",
                                 "5",         "9",
                                 "00000",     "4999999999",
                                 "123456789", ".",
                                 ".",         "e",
                                 "e-",        "e-3",
                                 "E+3",       "0x",
                                 "f",         "8",
                                 "p",         "p-10",
                                 "-",         "+",
                                 " ",         "inf",
                                 "inity",     "nan",
                                 "(a_)",      "9223372036854775808"};
  text[0] = 0;
  for (int count = 1 + below(7); count--;)
    strcat(text, PICK(pieces));
  printf(" '%s'", text);
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOFBF, 0);
  ROUNDS ("integer") {
    PRINT("hh", "diuoxX", (int)pattern(32)), PRINT("h", "diuoxX", (int)pattern(32));
    PRINT("", "diuoxX", (int)pattern(32)), PRINT("ll", "diuoxX", (long long)pattern(64));
    PRINT("z", "ux", (size_t)pattern(32)), PRINT("", "s", "some text"), PRINT("", "c", 'c');
  }
  ROUNDS ("double")
    PRINT("", "fFeEgGaA", random_df()), PRINT("", "feg", below(4000) / 16.0);
  ROUNDS ("round trip") {
    snprintf(text, sizeof text, below(4) ? "%.*e" : "%.*a", below(25), random_df());
    printf(" %s", text);
    READ(strtod, show_df)
    READ(strtof, show_sf)
  }
  ROUNDS ("midpoint") {
    uint32_t bits = float_pattern(32, 23) & 0x7f7fffff, following = bits + 1;
    float low, high;
    memcpy(&low, &bits, 4), memcpy(&high, &following, 4);
    sprintf(text, "%.200f%s", ((double)low + high) / 2, below(2) ? "" : "1");
    show_sf(low), show_sf(strtof(text, NULL));
  }
  ROUNDS ("odd text") {
    int bases[] = {0, 0, 2, 8, 10, 10, 16, 36}, base = PICK(bases);
    choose_text();
    READ(strtod, show_df)
    READ(strtof, show_sf)
    READ(strtoll, show, base)
    READ(strtoull, show, base)
  }
#ifdef HAS_QUAD
  ROUNDS ("tf") {
    long double value = random_tf();
    if (left % 16 && !(value > 1e-99 && value < 1e99))
      value = random_df();
    PRINT("L", "fega", value);
    snprintf(text, sizeof text, "%.*Le", below(40), value);
    READ(strtold, show_tf)
  }
#endif
  return 0;
}
