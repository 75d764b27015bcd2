// A counting sort of bytes, and a walk through a permutation: lookups that no pointer can step to.

#include <stdio.h>

#define COUNT 4096

static unsigned char input[COUNT], sorted[COUNT];
static int starts[257], next[COUNT];

__attribute__((noinline)) void sort(unsigned char *to, const unsigned char *from, int *places) {
  for (int i = 0; i < COUNT; i++)
    places[from[i] + 1]++;
  for (int i = 1; i < 256; i++)
    places[i] += places[i - 1];
  for (int i = 0; i < COUNT; i++)
    to[places[from[i]]++] = from[i];
}

__attribute__((noinline)) unsigned walk(const int *links, const unsigned char *values) {
  unsigned hash = 0;
  for (int at = links[0]; at; at = links[at])
    hash = hash * 31 + values[at];
  return hash;
}

int main(void) {
  for (unsigned i = 0; i < COUNT; i++) {
    input[i] = i * i * 2654435761u >> 24;
    next[i] = (i * 5 + 1) % COUNT;
  }
  sort(sorted, input, starts);
  printf("median %d, hash %08x\n", sorted[COUNT / 2], walk(next, sorted));
  return 0;
}
