/* The start and the end of a program, and its calls to the host. */
#include "internal.h"
#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void Handler(void);

extern Handler *const __init_array_start[], *const __init_array_end[];
extern Handler *const __fini_array_start[], *const __fini_array_end[];
extern char __tls_start[];
void __set_thread_pointer(void *);
int main(int, char **, char **);

enum { HANDLER_LIMIT = __SIZEOF_POINTER__ > 2 ? 1024 : 32 };

int errno;
char **environ;
Handler *__flush_at_exit, *__before_abort;
Handler *__run_handlers; /* were it static, `exit` would name its one value, and link the table */
static struct {
  void (*function)(void *);
  void *argument;
} handlers[HANDLER_LIMIT];
static unsigned handler_count;

/* The stack holds argc, then the arguments and the environment, each ended by a null pointer. */
void __start(intptr_t *stack) {
  int count = stack[0];
  char **arguments = (char **)(stack + 1);
  environ = arguments + count + 1;
  __set_thread_pointer(__tls_start);
  for (Handler *const *next = __init_array_start; next < __init_array_end; next++)
    (*next)();
  exit(main(count, arguments, environ));
}

void _Exit(int status) {
  for (;;)
    __host_call(__HOST_EXIT, status, 0, 0);
}

void _exit(int status) { _Exit(status); }

void abort(void) {
  if (__before_abort)
    __before_abort();
  _Exit(SIGNAL_STATUS + SIGABRT);
}

void exit(int status) {
  if (__run_handlers)
    __run_handlers();
  for (Handler *const *next = __fini_array_end; next > __fini_array_start;)
    (*--next)();
  if (__flush_at_exit)
    __flush_at_exit();
  _Exit(status);
}

static void run_handlers(void) {
  while (handler_count) {
    handler_count--;
    handlers[handler_count].function(handlers[handler_count].argument);
  }
}

int __cxa_atexit(void (*function)(void *), void *argument, void *module) {
  if (handler_count == HANDLER_LIMIT)
    return -1;
  handlers[handler_count].function = function;
  handlers[handler_count++].argument = argument;
  __run_handlers = run_handlers;
  return 0;
}

/* No calling convention minds an argument too many. */
int atexit(Handler *handler) { return __cxa_atexit((void (*)(void *))handler, NULL, NULL); }

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  char digits[3 * sizeof line + 1], *first = digits + sizeof digits;
  *--first = 0;
  do
    *--first = '0' + line % 10;
  while (line /= 10);
  const char *parts[] = {file,      ":",          first, ": ", function, ": Assertion `",
                         condition, "' failed.\n"};
  for (size_t index = 0; index < sizeof parts / sizeof *parts; index++)
    __host_call(__HOST_WRITE, STDERR_FILENO, (intptr_t)parts[index], strlen(parts[index]));
  abort();
}

char *getenv(const char *name) {
  size_t length = strlen(name);
  for (char **entry = environ; *entry; entry++)
    if (!strncmp(*entry, name, length) && (*entry)[length] == '=')
      return *entry + length + 1;
  return NULL;
}

static ssize_t count_or_error(intptr_t result) { return result >= 0 ? result : fail(-result); }

ssize_t read(int descriptor, void *data, size_t size) {
  return count_or_error(__host_call(__HOST_READ, descriptor, (intptr_t)data, size));
}

ssize_t write(int descriptor, const void *data, size_t size) {
  return count_or_error(__host_call(__HOST_WRITE, descriptor, (intptr_t)data, size));
}
