/* Initialised data, thread-locals, constructors, destructors and atexit. */
#include <stdlib.h>

#include "common.h"

_Thread_local int32_t counter = 100000;
_Thread_local int8_t zeroed[5];
int16_t table[] = {10, 20, 30};
int16_t *inside = &table[2];
struct node {
  const struct node *next;
  const char *name;
} last = {NULL, "last"}, first = {&last, "the first" + 4};
extern int absent __attribute__((weak));

__attribute__((constructor(200))) static void later(void) { printf("later %d\n", ++zeroed[4]); }
__attribute__((constructor(101))) static void early(void) { printf("early %d\n", ++zeroed[4]); }
__attribute__((destructor)) static void destroy(void) { printf("destructor %ld\n", (long)counter); }
static void leave(void) { printf("atexit %ld\n", (long)counter++); }

APART int32_t *address(void) { return &counter; }

int main(void) {
  atexit(leave);
  *address() += *inside + inside[-1] + zeroed[0];
  for (const struct node *node = &first; node; node = node->next) puts(node->name);
  printf("%d\n", &absent == NULL);
  exit(0);
}
