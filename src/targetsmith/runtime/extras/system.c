/* Signals, the locale, the environment, options, and the calls that need an operating system. */
#include "../libc/internal.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sig_t signal_handlers[NSIG];

static void raise_abort(void) { raise(SIGABRT); }

sig_t signal(int number, sig_t handler) {
  if (number <= 0 || number >= NSIG || number == SIGKILL)
    return (sig_t)(intptr_t)fail(EINVAL);
  sig_t previous = signal_handlers[number];
  signal_handlers[number] = handler;
  __before_abort = raise_abort;
  return previous;
}

int raise(int number) {
  if (number <= 0 || number >= NSIG)
    return number ? fail(EINVAL) : 0;
  if (signal_handlers[number] == SIG_DFL)
    _Exit(SIGNAL_STATUS + number);
  if (signal_handlers[number] != SIG_IGN)
    signal_handlers[number](number);
  return 0;
}

static void (*quick_handlers[32])(void);
static size_t quick_count;

int at_quick_exit(void (*handler)(void)) {
  if (quick_count == sizeof quick_handlers / sizeof *quick_handlers)
    return -1;
  quick_handlers[quick_count++] = handler;
  return 0;
}

void quick_exit(int status) {
  while (quick_count)
    quick_handlers[--quick_count]();
  _Exit(status);
}

char *setlocale(int category, const char *name) {
  return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") ? "C" : NULL;
}

struct lconv *localeconv(void) {
  static struct lconv rules = {.decimal_point = ".", "", "", "", "", "", "", "", "", ""};
  memset(&rules.int_frac_digits, CHAR_MAX, &rules.int_n_sign_posn + 1 - &rules.int_frac_digits);
  return &rules;
}

/* Makes a new list, with `added`, if any, in place of the entries that have its name. */
static int replace_variable(const char *name, char *added) {
  static char **own_list;
  size_t count = 0, length = strcspn(name, "=");
  while (environ[count])
    count++;
  char **list = malloc((count + 2) * sizeof *list), **next = list;
  if (!list)
    return -1;
  for (char **entry = environ; *entry; entry++)
    if (strncmp(*entry, name, length) || (*entry)[length] != '=')
      *next++ = *entry;
  next[0] = added;
  next[1] = NULL;
  free(own_list);
  environ = own_list = list;
  return 0;
}

static bool is_variable(const char *name) { return *name && !strchr(name, '='); }

int putenv(char *entry) { return replace_variable(entry, strchr(entry, '=') ? entry : NULL); }
int unsetenv(const char *name) {
  return is_variable(name) ? replace_variable(name, NULL) : fail(EINVAL);
}

int setenv(const char *name, const char *value, int overwrites) {
  if (!is_variable(name))
    return fail(EINVAL);
  if (!overwrites && getenv(name))
    return 0;
  char *entry = malloc(strlen(name) + strlen(value) + 2);
  return entry ? replace_variable(name, strcat(strcat(strcpy(entry, name), "="), value)) : -1;
}

char *optarg;
int optind = 1, opterr = 1, optopt;

/* As POSIX has it: the options end at the first argument that is none. */
int getopt(int count, char *const arguments[], const char *letters) {
  static char *next = "";
  if (!*next) {
    optind += !optind;
    if (optind >= count || arguments[optind][0] != '-' || !arguments[optind][1])
      return -1;
    if (!strcmp(arguments[optind], "--"))
      return optind++, -1;
    next = arguments[optind] + 1;
  }
  optopt = *next++;
  const char *found = optopt == ':' ? NULL : strchr(letters, optopt);
  bool takes_value = found && found[1] == ':', is_missing = false;
  optind += takes_value || !*next;
  optarg = NULL;
  if (takes_value && *next)
    optarg = next, next = "";
  else if (takes_value && found[2] != ':' && !(is_missing = optind >= count))
    optarg = arguments[optind++];
  if (found && !is_missing)
    return optopt;
  const char *complaint = found ? "option requires an argument" : "invalid option";
  if (opterr && *letters != ':')
    fprintf(stderr, "%s: %s -- '%c'\n", arguments[0], complaint, optopt);
  return found && *letters == ':' ? ':' : '?';
}

static bool is_standard(int descriptor) { return (unsigned)descriptor <= STDERR_FILENO; }

int system(const char *command) { return command ? fail(ENOSYS) : 0; }
int open(const char *path, int flags, ...) { return fail(ENOENT); }
int unlink(const char *path) { return fail(ENOENT); }
int close(int descriptor) { return is_standard(descriptor) ? 0 : fail(EBADF); }
int isatty(int descriptor) { return !fail(is_standard(descriptor) ? ENOTTY : EBADF); }
off_t lseek(int descriptor, off_t offset, int origin) { return fail(ESPIPE); }
pid_t getpid(void) { return 1; }
