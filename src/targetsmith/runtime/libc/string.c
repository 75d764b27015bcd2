/* <string.h>, <strings.h> and <ctype.h>, in the C locale. */
#include "internal.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t Word;
typedef unsigned char Byte;

static inline bool is_aligned(uintptr_t address) { return address % sizeof(Word) == 0; }

/* Also right where the destination overlaps the start of the source. */
static inline void copy_forwards(Byte *to, const Byte *from, size_t size) {
  Byte *end = to + size;
  if (is_aligned((uintptr_t)to | (uintptr_t)from))
    for (Byte *last = end - size % sizeof(Word); to != last;
         to += sizeof(Word), from += sizeof(Word))
      *(Word *)to = *(const Word *)from;
  while (to != end)
    *to++ = *from++;
}

void *memcpy(void *destination, const void *source, size_t size) {
  copy_forwards(destination, source, size);
  return destination;
}

void *memmove(void *destination, const void *source, size_t size) {
  Byte *to = destination;
  const Byte *from = source;
  if ((uintptr_t)to - (uintptr_t)from >= size)
    copy_forwards(to, from, size);
  else if (is_aligned((uintptr_t)to | (uintptr_t)from | size))
    for (; size; size -= sizeof(Word))
      ((Word *)(to + size))[-1] = ((const Word *)(from + size))[-1];
  else
    while (size--)
      to[size] = from[size];
  return destination;
}

void *memset(void *destination, int value, size_t size) {
  Byte *to = destination, *end = to + size;
  if (size >= 2 * sizeof(Word)) {
    Word word = (Byte)value;
    if (word)
      word *= (Word)-1 / 255;
    while (!is_aligned((uintptr_t)to))
      *to++ = value;
    for (Byte *last = end - (uintptr_t)end % sizeof(Word); to != last; to += sizeof(Word))
      *(Word *)to = word;
  }
  while (to != end)
    *to++ = value;
  return destination;
}

int memcmp(const void *left, const void *right, size_t size) {
  for (const Byte *first = left, *second = right; size; size--, first++, second++)
    if (*first != *second)
      return *first - *second;
  return 0;
}

void *memchr(const void *memory, int value, size_t size) {
  for (const Byte *next = memory; size; size--, next++)
    if (*next == (Byte)value)
      return (void *)next;
  return NULL;
}

void *mempcpy(void *to, const void *from, size_t size) {
  return (char *)memcpy(to, from, size) + size;
}

void *memccpy(void *to, const void *from, int last, size_t size) {
  const char *found = memchr(from, last, size);
  if (found)
    size = found + 1 - (const char *)from;
  memcpy(to, from, size);
  return found ? (char *)to + size : NULL;
}

int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
void bzero(void *memory, size_t size) { memset(memory, 0, size); }
int ffs(int value) { return value ? __builtin_ctz(value) + 1 : 0; }

size_t strlen(const char *text) {
  const char *end = text;
  while (*end)
    end++;
  return end - text;
}

static size_t length_up_to(const char *text, size_t limit) {
  const char *end = memchr(text, 0, limit);
  return end ? (size_t)(end - text) : limit;
}

size_t strnlen(const char *text, size_t limit) { return length_up_to(text, limit); }

char *strcpy(char *destination, const char *from) {
  for (char *to = destination; (*to++ = *from++);)
    continue;
  return destination;
}

char *strncpy(char *to, const char *from, size_t size) {
  size_t length = length_up_to(from, size);
  memset(to + length, 0, size - length);
  return memcpy(to, from, length);
}

char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }

char *stpncpy(char *to, const char *from, size_t size) {
  return strncpy(to, from, size) + length_up_to(from, size);
}

char *strcat(char *to, const char *from) {
  strcpy(to + strlen(to), from);
  return to;
}

char *strncat(char *to, const char *from, size_t limit) {
  size_t length = length_up_to(from, limit);
  char *end = memcpy(to + strlen(to), from, length);
  end[length] = 0;
  return to;
}

static char *duplicate(const char *text, size_t length) {
  char *copy = malloc(length + 1);
  if (!copy)
    return NULL;
  copy[length] = 0;
  return memcpy(copy, text, length);
}

char *strdup(const char *text) { return duplicate(text, strlen(text)); }
char *strndup(const char *text, size_t limit) { return duplicate(text, length_up_to(text, limit)); }

int strcmp(const char *left, const char *right) {
  while (*left && *left == *right)
    left++, right++;
  return (Byte)*left - (Byte)*right;
}

int strncmp(const char *left, const char *right, size_t limit) {
  for (; limit; limit--, left++, right++)
    if (!*left || *left != *right)
      return (Byte)*left - (Byte)*right;
  return 0;
}

int strncasecmp(const char *left, const char *right, size_t limit) {
  for (; limit; limit--, left++, right++) {
    int difference = tolower((Byte)*left) - tolower((Byte)*right);
    if (difference || !*left)
      return difference;
  }
  return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, SIZE_MAX); }
int strcoll(const char *left, const char *right) { return strcmp(left, right); }

size_t strxfrm(char *to, const char *from, size_t size) {
  size_t length = strlen(from);
  if (length < size)
    strcpy(to, from);
  return length;
}

char *strchr(const char *text, int character) {
  for (; *text != (char)character; text++)
    if (!*text)
      return NULL;
  return (char *)text;
}

char *strrchr(const char *text, int character) {
  const char *last = NULL;
  do
    if (*text == (char)character)
      last = text;
  while (*text++);
  return (char *)last;
}

char *strstr(const char *text, const char *part) {
  size_t length = strlen(part);
  if (!length)
    return (char *)text;
  while ((text = strchr(text, *part)) && strncmp(text, part, length))
    text++;
  return (char *)text;
}

static size_t span(const char *text, const char *set, bool inside) {
  size_t length = 0;
  while (text[length] && (strchr(set, text[length]) != NULL) == inside)
    length++;
  return length;
}

size_t strspn(const char *text, const char *set) { return span(text, set, true); }
size_t strcspn(const char *text, const char *set) { return span(text, set, false); }

char *strpbrk(const char *text, const char *set) {
  text += strcspn(text, set);
  return *text ? (char *)text : NULL;
}

static char *cut_field(char **rest, const char *separators) {
  char *field = *rest;
  if (field && (*rest = strpbrk(field, separators)))
    *(*rest)++ = 0;
  return field;
}

static char *cut_token(char *text, const char *separators, char **rest) {
  if (text)
    *rest = text;
  if (*rest)
    *rest += strspn(*rest, separators);
  return *rest && **rest ? cut_field(rest, separators) : NULL;
}

char *strsep(char **rest, const char *separators) { return cut_field(rest, separators); }

char *strtok_r(char *text, const char *separators, char **rest) {
  return cut_token(text, separators, rest);
}

char *strtok(char *text, const char *separators) {
  static char *rest;
  return cut_token(text, separators, &rest);
}

char *strerror(int error) {
  static const struct {
    int error;
    char *text;
  } messages[] = {
      {0, "Success"},
      {EPERM, "Operation not permitted"},
      {ENOENT, "No such file or directory"},
      {EINTR, "Interrupted system call"},
      {EIO, "Input/output error"},
      {EBADF, "Bad file descriptor"},
      {EAGAIN, "Resource temporarily unavailable"},
      {ENOMEM, "Cannot allocate memory"},
      {EACCES, "Permission denied"},
      {EEXIST, "File exists"},
      {EINVAL, "Invalid argument"},
      {ESPIPE, "Illegal seek"},
      {EDOM, "Numerical argument out of domain"},
      {ERANGE, "Numerical result out of range"},
      {ENOSYS, "Function not implemented"},
      {EILSEQ, "Invalid or incomplete multibyte or wide character"},
  };
  for (size_t index = 0; index < sizeof messages / sizeof *messages; index++)
    if (messages[index].error == error)
      return messages[index].text;
  return "Unknown error";
}

static inline bool is_between(int character, unsigned low, unsigned high) {
  return character - low <= high - low;
}

int isalnum(int character) { return digit_value(character) < 36; }
int isalpha(int character) { return is_between(lower_case(character), 'a', 'z'); }
int isascii(int character) { return is_between(character, 0, 127); }
int isblank(int character) { return character == ' ' || character == '\t'; }
int iscntrl(int character) { return is_between(character, 0, 31) || character == 127; }
int isdigit(int character) { return is_digit(character); }
int isgraph(int character) { return is_between(character, '!', '~'); }
int islower(int character) { return is_between(character, 'a', 'z'); }
int isprint(int character) { return is_between(character, ' ', '~'); }
int ispunct(int character) { return isgraph(character) && !isalnum(character); }
int isspace(int character) { return is_space(character); }
int isupper(int character) { return is_between(character, 'A', 'Z'); }
int isxdigit(int character) { return digit_value(character) < 16; }
int toascii(int character) { return character & 127; }
int tolower(int character) { return is_between(character, 'A', 'Z') ? character + 32 : character; }
int toupper(int character) { return is_between(character, 'a', 'z') ? character - 32 : character; }
