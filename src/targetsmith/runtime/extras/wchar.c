/* <wchar.h> and <wctype.h>, and the multibyte functions of <stdlib.h>, in the C locale. */
#include "../libc/internal.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)

static inline bool is_ascii(unsigned long character) { return character < 128; }

#define CLASSES(each)                                                                             \
  each(alnum) each(alpha) each(blank) each(cntrl) each(digit) each(graph) each(lower) each(print) \
      each(punct) each(space) each(upper) each(xdigit)
#define CLASS_TEST(name) \
  int isw##name(wint_t character) { return is_ascii(character) && is##name(character); }
#define CLASS_BY_NAME(name) !strcmp(wanted, #name) ? isw##name:

CLASSES(CLASS_TEST)
wctype_t wctype(const char *wanted) { return CLASSES(CLASS_BY_NAME) NULL; }
int iswctype(wint_t character, wctype_t test) { return test && test(character); }
wint_t towlower(wint_t character) { return character + (iswupper(character) ? 32 : 0); }
wint_t towupper(wint_t character) { return character - (iswlower(character) ? 32 : 0); }
wint_t towctrans(wint_t character, wctrans_t change) {
  return change ? change(character) : character;
}

wctrans_t wctrans(const char *name) {
  return !strcmp(name, "tolower") ? towlower : !strcmp(name, "toupper") ? towupper : NULL;
}

wchar_t *wmemchr(const wchar_t *text, wchar_t wanted, size_t count) {
  for (; count; count--, text++)
    if (*text == wanted)
      return (wchar_t *)text;
  return NULL;
}

int wmemcmp(const wchar_t *left, const wchar_t *right, size_t count) {
  for (; count; count--, left++, right++)
    if (*left != *right)
      return *left < *right ? -1 : 1;
  return 0;
}

wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) {
  return memmove(to, from, count * sizeof *to);
}

wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count) {
  return wmemmove(to, from, count);
}

wchar_t *wmemset(wchar_t *to, wchar_t value, size_t count) {
  while (count)
    to[--count] = value;
  return to;
}

static size_t length_up_to(const wchar_t *text, size_t limit) {
  const wchar_t *end = wmemchr(text, 0, limit);
  return end ? (size_t)(end - text) : limit;
}

size_t wcsnlen(const wchar_t *text, size_t limit) { return length_up_to(text, limit); }
size_t wcslen(const wchar_t *text) { return length_up_to(text, SIZE_MAX); }
wchar_t *wcschr(const wchar_t *text, wchar_t wanted) {
  return wmemchr(text, wanted, wcslen(text) + 1);
}
wchar_t *wcscpy(wchar_t *to, const wchar_t *from) { return wmemcpy(to, from, wcslen(from) + 1); }
wchar_t *wcscat(wchar_t *to, const wchar_t *from) { return wcsncat(to, from, SIZE_MAX); }
int wcscmp(const wchar_t *left, const wchar_t *right) { return wcsncmp(left, right, SIZE_MAX); }
int wcscoll(const wchar_t *left, const wchar_t *right) { return wcscmp(left, right); }

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t count) {
  return wmemcpy(wmemset(to, 0, count), from, length_up_to(from, count));
}

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t limit) {
  size_t length = length_up_to(from, limit);
  wmemcpy(to + wcslen(to), from, length)[length] = 0;
  return to;
}

int wcsncmp(const wchar_t *left, const wchar_t *right, size_t limit) {
  size_t length = length_up_to(left, limit);
  return wmemcmp(left, right, length + (length < limit));
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t wanted) {
  for (size_t index = wcslen(text) + 1; index--;)
    if (text[index] == wanted)
      return (wchar_t *)text + index;
  return NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *part) {
  for (size_t length = wcslen(part); wcsncmp(text, part, length); text++)
    if (!*text)
      return NULL;
  return (wchar_t *)text;
}

static size_t span(const wchar_t *text, const wchar_t *set, bool inside) {
  size_t length = 0;
  while (text[length] && (wcschr(set, text[length]) != NULL) == inside)
    length++;
  return length;
}

size_t wcsspn(const wchar_t *text, const wchar_t *set) { return span(text, set, true); }
size_t wcscspn(const wchar_t *text, const wchar_t *set) { return span(text, set, false); }

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *set) {
  text += wcscspn(text, set);
  return *text ? (wchar_t *)text : NULL;
}

wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **rest) {
  if (!text && !(text = *rest))
    return NULL;
  text += wcsspn(text, separators);
  if ((*rest = wcspbrk(text, separators)))
    *(*rest)++ = 0;
  return *text ? text : NULL;
}

static size_t invalid(void) {
  errno = EILSEQ;
  return INVALID;
}

wint_t btowc(int byte) { return is_ascii(byte) ? (wint_t)byte : WEOF; }
int wctob(wint_t character) { return is_ascii(character) ? (int)character : EOF; }
int mbsinit(const mbstate_t *state) { return 1; }

size_t mbrtowc(wchar_t *to, const char *from, size_t size, mbstate_t *state) {
  if (!from || !size)
    return from ? INCOMPLETE : 0;
  if (!is_ascii(*from))
    return invalid();
  if (to)
    *to = *from;
  return *from != 0;
}

size_t wcrtomb(char *to, wchar_t character, mbstate_t *state) {
  if (to && !is_ascii(character))
    return invalid();
  if (to)
    *to = character;
  return 1;
}

#define CONVERT_TEXT(name, To, From)                                      \
  size_t name(To *to, const From **from, size_t size, mbstate_t *state) { \
    const From *text = *from;                                             \
    size_t count = 0;                                                     \
    for (; !to || count < size; count++) {                                \
      if (!is_ascii(text[count]))                                         \
        return invalid();                                                 \
      if (to)                                                             \
        *from = (to[count] = text[count]) ? text + count + 1 : NULL;      \
      if (!text[count])                                                   \
        break;                                                            \
    }                                                                     \
    return count;                                                         \
  }

CONVERT_TEXT(mbsrtowcs, wchar_t, char)
CONVERT_TEXT(wcsrtombs, char, wchar_t)

size_t mbrlen(const char *from, size_t size, mbstate_t *state) {
  return mbrtowc(NULL, from, size, state);
}
size_t mbstowcs(wchar_t *to, const char *from, size_t size) {
  return mbsrtowcs(to, &from, size, NULL);
}
size_t wcstombs(char *to, const wchar_t *from, size_t size) {
  return wcsrtombs(to, &from, size, NULL);
}
int wctomb(char *to, wchar_t character) { return to ? wcrtomb(to, character, NULL) : 0; }
int mblen(const char *from, size_t size) { return mbtowc(NULL, from, size); }

int mbtowc(wchar_t *to, const char *from, size_t size) {
  return from && !size ? -1 : (int)mbrtowc(to, from, size, NULL);
}

/* Numbers and formats are narrowed, and left to the functions for bytes. */
#define NARROWED(name, text)                           \
  char name[wcslen(text) + 1];                         \
  for (size_t index = 0; index < sizeof name; index++) \
  name[index] = is_ascii(text[index]) ? (char)text[index] : '?'

#define READ_NUMBER(function, ...)                           \
  NARROWED(bytes, text);                                     \
  char *stop;                                                \
  __auto_type value = function(bytes, &stop, ##__VA_ARGS__); \
  if (end)                                                   \
    *end = (wchar_t *)text + (stop - bytes);                 \
  return value

#define FLOAT_READER(Type, suffix) \
  Type wcsto##suffix(const wchar_t *text, wchar_t **end) { READ_NUMBER(strto##suffix); }
#define INTEGER_READER(Type, suffix)                                 \
  Type wcsto##suffix(const wchar_t *text, wchar_t **end, int base) { \
    READ_NUMBER(strto##suffix, base);                                \
  }

FLOAT_READER(float, f)
FLOAT_READER(double, d)
FLOAT_READER(long double, ld)
INTEGER_READER(long, l)
INTEGER_READER(long long, ll)
INTEGER_READER(unsigned long, ul)
INTEGER_READER(unsigned long long, ull)

wint_t fgetwc(FILE *stream) { return btowc(fgetc(stream)); }
wint_t getwc(FILE *stream) { return fgetwc(stream); }
wint_t getwchar(void) { return fgetwc(stdin); }
wint_t ungetwc(wint_t character, FILE *stream) { return btowc(ungetc(wctob(character), stream)); }
wint_t putwc(wchar_t character, FILE *stream) { return fputwc(character, stream); }
wint_t putwchar(wchar_t character) { return fputwc(character, stdout); }
int fputws(const wchar_t *text, FILE *stream) { return fprintf(stream, "%ls", text); }

wint_t fputwc(wchar_t character, FILE *stream) {
  return fputc(is_ascii(character) ? character : '?', stream) == EOF ? WEOF : (wint_t)character;
}

int vfwprintf(FILE *stream, const wchar_t *format, va_list arguments) {
  NARROWED(bytes, format);
  return vfprintf(stream, bytes, arguments);
}

int vswprintf(wchar_t *to, size_t size, const wchar_t *format, va_list arguments) {
  NARROWED(bytes, format);
  size_t length = vsnprintf((char *)to, size, bytes, arguments);
  for (size_t index = length < size ? length + 1 : size; index--;)
    to[index] = ((unsigned char *)to)[index];
  return length < size ? (int)length : -1;
}

int vwprintf(const wchar_t *format, va_list arguments) {
  return vfwprintf(stdout, format, arguments);
}
int wprintf(const wchar_t *format, ...) { RETURN_VARIADIC(vfwprintf, stdout); }
int fwprintf(FILE *stream, const wchar_t *format, ...) { RETURN_VARIADIC(vfwprintf, stream); }
int swprintf(wchar_t *to, size_t size, const wchar_t *format, ...) {
  RETURN_VARIADIC(vswprintf, to, size);
}
