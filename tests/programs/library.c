/* Strings, the heap and sorting. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

static const char *volatile sentence = "the quick brown fox jumps over -1234 lazy dogs";

static int by_text(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

int main(void) {
  char **words = NULL;
  size_t count = 0;
  for (const char *rest = sentence; *rest; rest += *rest == ' ') {
    size_t length = strcspn(rest, " ");
    words = realloc(words, (count + 1) * sizeof *words);
    words[count++] = memcpy(calloc(length + 1, 1), rest, length);
    rest += length;
  }
  qsort(words, count, sizeof *words, by_text);

  char line[64] = "";
  for (size_t i = 0; i < count; i++) {
    words[i][0] = toupper(words[i][0]);
    strcat(strcat(line, words[i]), ",");
    free(words[i]);
  }
  free(words);
  puts(line);
  printf("%ld %d\n", strtol(line, NULL, 10), (int)(strstr(line, "Fox") - line));
  memmove(line + 3, line, 20);
  memset(line + 10, '.', strlen(line) - 15);
  puts(line);
  printf("%d %s\n", snprintf(line, 8, "%s", sentence), line);
}
