/* The less common functions of <stdio.h>, <stdlib.h> and <string.h>. */
#include "../libc/internal.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

int fgetpos(FILE *stream, fpos_t *position) { return fail(ESPIPE); }
int fsetpos(FILE *stream, const fpos_t *position) { return fail(ESPIPE); }
char *tmpnam(char *name) { return NULL; }

FILE *fdopen(int descriptor, const char *mode) {
  if ((unsigned)descriptor > 2)
    return fail(EBADF), NULL;
  return descriptor == 0 ? stdin : descriptor == 1 ? stdout : stderr;
}

static ssize_t read_until(char **line, size_t *capacity, int last, FILE *stream) {
  size_t length = 0;
  for (int character; (character = fgetc(stream)) != EOF;) {
    if (!*line || length + 2 > *capacity) {
      char *larger = realloc(*line, 2 * length + 32);
      if (!larger)
        return -1;
      *line = larger;
      *capacity = 2 * length + 32;
    }
    (*line)[length++] = character;
    (*line)[length] = 0;
    if (character == (unsigned char)last)
      break;
  }
  return length ? (ssize_t)length : -1;
}

ssize_t getdelim(char **line, size_t *capacity, int last, FILE *stream) {
  return read_until(line, capacity, last, stream);
}

ssize_t getline(char **line, size_t *capacity, FILE *stream) {
  return read_until(line, capacity, '\n', stream);
}

int vdprintf(int descriptor, const char *format, va_list arguments) {
  return vfprintf(&(FILE){.descriptor = descriptor, .buffering = _IONBF}, format, arguments);
}

int vasprintf(char **text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  *text = length < 0 ? NULL : malloc((size_t)length + 1);
  return *text ? vsprintf(*text, format, arguments) : -1;
}

int dprintf(int descriptor, const char *format, ...) { RETURN_VARIADIC(vdprintf, descriptor); }
int asprintf(char **text, const char *format, ...) { RETURN_VARIADIC(vasprintf, text); }

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

void *reallocarray(void *memory, size_t count, size_t size) {
  return realloc(memory, size && count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

long random(void) { return rand(); }
void srandom(unsigned seed) { srand(seed); }

int rand_r(unsigned *seed) {
  *seed = *seed * 1103515245u + 12345;
  return (*seed ^ *seed >> sizeof *seed * 4) & RAND_MAX;
}

/* POSIX's congruential generator, of which the low 48 bits count. */
static uint64_t state_48;
static uint64_t next_48(void) { return (state_48 = state_48 * 0x5deece66d + 11) << 16 >> 16; }
void srand48(long seed) { state_48 = (uint64_t)seed << 16 | 0x330e; }
double drand48(void) { return next_48() * 0x1p-48; }
long lrand48(void) { return next_48() >> 17; }
long mrand48(void) { return (int32_t)(next_48() >> 16); }

char *index(const char *text, int character) { return strchr(text, character); }
char *rindex(const char *text, int character) { return strrchr(text, character); }
int ffsl(long value) { return __builtin_ctzg((unsigned long)value, -1) + 1; }
int ffsll(long long value) { return __builtin_ctzg((unsigned long long)value, -1) + 1; }
void explicit_bzero(void *memory, size_t size) { memset(memory, 0, size); }

void *memrchr(const void *memory, int value, size_t size) {
  while (size--)
    if (((const char *)memory)[size] == (char)value)
      return (char *)memory + size;
  return NULL;
}

void *memmem(const void *memory, size_t size, const void *part, size_t length) {
  for (const char *next = memory; size >= length; size--, next++)
    if (!memcmp(next, part, length))
      return (void *)next;
  return NULL;
}

char *strchrnul(const char *text, int character) {
  return (char *)text + strcspn(text, (char[]){character, 0});
}

char *strcasestr(const char *text, const char *part) {
  for (size_t length = strlen(part); strncasecmp(text, part, length); text++)
    if (!*text)
      return NULL;
  return (char *)text;
}

static size_t copy_within(char *to, const char *from, size_t size) {
  size_t length = strlen(from);
  if (size)
    *to = 0, strncat(to, from, size - 1);
  return length;
}

size_t strlcpy(char *to, const char *from, size_t size) { return copy_within(to, from, size); }

size_t strlcat(char *to, const char *from, size_t size) {
  const char *end = memchr(to, 0, size);
  size_t used = end ? (size_t)(end - to) : size;
  return used + copy_within(to + used, from, size - used);
}

int strerror_r(int error, char *text, size_t size) {
  return copy_within(text, strerror(error), size) < size ? 0 : ERANGE;
}
