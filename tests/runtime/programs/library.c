/* Strings, sorting, the heap, the calendar, input, and the order of things at start and exit. */
#include "random.h"
#include <ctype.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

static int sign(int value) { return (value > 0) - (value < 0); }

static void strings(void) {
  char left[48] = "", right[48] = "", buffer[96], *copy;
  for (int length = below(40), index = 0; index < length; index++)
    left[index] = "abAB, \xe9"[below(7)];
  memcpy(right, left + below(3), below(8));
  size_t size = below(40), from = below(16), to = below(16);
#define AT(pointer) ((pointer) ? (int)((char *)(pointer) - left) : -1)
  printf(" %d %d %d %d", sign(strcmp(left, right)), sign(strncmp(left, right, size % 8)),
         sign(memcmp(left, right, size % 8)), sign(strcasecmp(left, right)));
  printf(" %d %d %d %d %d", AT(strchr(left, *right)), AT(strrchr(left, *right)),
         AT(strstr(left, right)), AT(strpbrk(left, right)), AT(memchr(left, *right, size)));
  printf(" %zu %zu %zu ", strspn(left, right), strcspn(left, right), strnlen(left, size));
  memset(buffer, '.', sizeof buffer);
  strncpy(buffer + from, left, size);
  memmove(buffer + to, buffer + from, size);
  memset(buffer + 50 + to, '#', size % 30);
  fwrite(buffer, 1, sizeof buffer, stdout);
  fputs(strncat(strcat(strcpy(buffer, right), "+"), left, size), stdout);
  for (char *token = strtok(copy = strdup(left), ", "); token; token = strtok(NULL, ", "))
    printf("[%s]", token);
  free(copy);
  printf(" %d", snprintf(buffer, size % 9, "%s%*d", right, (int)to - 8, 7));
  printf(" %.20s", size % 9 ? buffer : "");
}

static int by_first_byte(const void *left, const void *right) {
  return *(const char *)left - *(const char *)right;
}

static void sorting(void) {
  char items[60 * 8], key = 'a' + below(12);
  size_t count = below(60), size = 1 + below(8);
  for (size_t index = 0; index < count * size; index++)
    items[index] = 'a' + below(12);
  qsort(items, count, size, by_first_byte);
  printf(" %.*s %d", (int)(count * size), items, !bsearch(&key, items, count, size, by_first_byte));
}

/* Each block is full of its own number, so an overlap shows. */
static void heap(int rounds) {
  unsigned char *blocks[64] = {0};
  size_t sizes[64] = {0}, faults = 0;
  while (rounds--) {
    size_t slot = below(64), size = 1 + below(below(8) ? 64 : 3000), alignment = 8 << below(7);
    size_t action = below(4), kept = action == 0 ? (size < sizes[slot] ? size : sizes[slot]) : 0;
    for (size_t index = 0; index < sizes[slot]; index++)
      faults += blocks[slot][index] != slot;
    if (action)
      free(blocks[slot]);
    unsigned char *block = action == 0   ? realloc(blocks[slot], size)
                           : action == 1 ? calloc(size, 1)
                           : action == 2 ? aligned_alloc(alignment, size)
                                         : malloc(size);
    faults += (uintptr_t)block % (action == 2 ? alignment : _Alignof(long double)) != 0;
    for (size_t index = 0; index < (action == 1 ? size : kept); index++)
      faults += block[index] != (action == 1 ? 0 : slot);
    blocks[slot] = memset(block, slot, sizes[slot] = size);
  }
  for (int slot = 0; slot < 64; slot++)
    free(blocks[slot]);
  printf("heap %zu, merged %d", faults, malloc(1000000) != NULL);
  printf(", refused %d %d\n", !malloc(SIZE_MAX - 3), !calloc(SIZE_MAX / 2, 4));
}

static void scanning(void) {
  static const char *texts[] = {"",         " ",           "12 0x1f 017", "-7,+8",
                                "ab]c-d 9", "12345678901", "% 5",         "x"};
  static const char *formats[] = {"%d%i%i", "%2d%*c%n", " %x , %o", "%u%n",
                                  "%% %d",  "x%d",      "%*s%d"};
  static const char *text_formats[] = {"%s", "%3c", "%[a-c]", "%[]ab]", "%[^ ]", "%2s", " %[^]]"};
  for (unsigned text = 0; text < COUNT(texts); text++)
    for (unsigned format = 0; format < COUNT(formats); format++) {
      int numbers[3] = {0};
      char word[16] = "";
      printf("%d", sscanf(texts[text], formats[format], numbers, numbers + 1, numbers + 2));
      printf(" %d", sscanf(texts[text], text_formats[format], word));
      printf(" %d %d %d '%s'\n", numbers[0], numbers[1], numbers[2], word);
    }
  int64_t large;
  short small;
  float single;
  double real[3];
  char line[8];
  int count =
      scanf("%" SCNd64 " %hd %f %lf%lg %le", &large, &small, &single, real, real + 1, real + 2);
  printf("%d %" PRId64 " %d %a %a %a %a\n", count, large, small, single, real[0], real[1], real[2]);
  ungetc('!', stdin);
  while (fgets(line, sizeof line, stdin))
    printf("<%s>", line);
  printf(" %d %d %d\n", getchar(), !!feof(stdin), !fopen("/no/such/file", "r"));
}

static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }
__attribute__((constructor)) static void construct(void) { puts("constructor"); }
__attribute__((destructor)) static void destruct(void) { printf("destructor"); }

int main(int argc, char **argv) {
  atexit(first), atexit(second);
  printf("%d %s %s %p %#.3g %d\n", argc, getenv("GREETING"), (char *)0, (void *)0, 1.0, rand());
  ROUNDS ("strings")
    strings();
  ROUNDS ("sorting")
    sorting();
  ROUNDS ("calendar") {
    time_t moment = (int64_t)pattern(38) - ((int64_t)1 << 36);
    struct tm parts = *gmtime(&moment);
    printf(" %d %d %d %d", parts.tm_year, parts.tm_mon, parts.tm_mday, parts.tm_hour);
    printf(" %d %d %d %d", parts.tm_min, parts.tm_sec, parts.tm_wday, parts.tm_yday);
    parts.tm_mon -= below(40), parts.tm_mday += below(400);
    srand(next());
    printf(" %lld %d", (long long)mktime(&parts), rand());
  }
  int (*classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                           islower, isprint, ispunct, isspace, isupper, isxdigit};
  for (int character = EOF; character < 256; character++) {
    for (unsigned index = 0; index < COUNT(classes); index++)
      putchar('0' + !!classes[index](character));
    printf(" %d %d\n", tolower(character), toupper(character));
  }
  heap(10 * atoi(argv[1]));
  scanning();
  return 0;
}
