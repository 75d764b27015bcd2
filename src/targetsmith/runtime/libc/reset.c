/* The start of a program that no loader has prepared. `_start` has set only the stack pointer. */
#include <stdint.h>

/* The linker's table. A range whose source is its start is zeroed. */
typedef struct {
  char *start, *end;
  const char *source;
} Range;

extern const Range __startup_table[], __startup_table_end[];
__attribute__((noreturn)) void __start(const intptr_t *stack);

/* A description or a program may replace it. The variables have no values yet. */
__attribute__((weak)) void __prepare_cpu(void) {}

void __reset(void) {
  static const intptr_t no_arguments[3];
  __prepare_cpu();
  for (const Range *range = __startup_table; range != __startup_table_end; range++) {
    const char *source = range->source;
    for (char *next = range->start; next != range->end; next++, source++)
      *next = source == next ? 0 : *source;
  }
  __start(no_arguments);
}
