/* What compilers call for stack protection and the simpler parts of C++. */
#include "../libc/internal.h"
#include <stdlib.h>

static __attribute__((noreturn)) void fatal(const char *message, size_t length) {
  __host_call(__HOST_WRITE, 2, (intptr_t)message, length);
  abort();
}

#define FATAL(message) fatal(message "\n", sizeof message)

/* With a zero, a newline and an EOF, which string functions do not copy. */
uintptr_t __stack_chk_guard = (uintptr_t)0x6b1d93c7ff0a5e00;

void __stack_chk_fail(void) { FATAL("stack smashing detected"); }

void *__dso_handle;

void __cxa_pure_virtual(void) { FATAL("a pure virtual function was called"); }
int __cxa_guard_acquire(char *is_initialised) { return !*is_initialised; }
void __cxa_guard_release(char *is_initialised) { *is_initialised = 1; }
void __cxa_guard_abort(char *is_initialised) {}

#if __SIZEOF_SIZE_T__ > __SIZEOF_INT__
#define SIZE "m"
#else
#define SIZE "j"
#endif

#define OPERATORS(name, new, delete)                           \
  void *new_##name(size_t size) __asm__(new SIZE);             \
  void delete_##name(void *memory) __asm__(delete);            \
  void delete_sized_##name(void *memory) __asm__(delete SIZE); \
  void *new_##name(size_t size) {                              \
    void *memory = malloc(size + !size);                       \
    if (!memory)                                               \
      FATAL("operator new is out of memory");                  \
    return memory;                                             \
  }                                                            \
  void delete_##name(void *memory) { free(memory); }           \
  void delete_sized_##name(void *memory) { free(memory); }

OPERATORS(object, "_Znw", "_ZdlPv")
OPERATORS(array, "_Zna", "_ZdaPv")
