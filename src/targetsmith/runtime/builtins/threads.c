/* What position-independent code calls to find a thread-local. */
#include <stdint.h>

extern char __tls_start[];

/* The words are a module, of which a static program has one, and an offset in its block. */
void *__tls_get_addr(const uintptr_t *index) { return __tls_start + (index[1] + __MODULE_OFFSET); }
