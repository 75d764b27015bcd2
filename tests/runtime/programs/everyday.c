/* Dates, wide characters, signals, options, the environment, atomics and the rarer calls. */
#define _GNU_SOURCE
#include "random.h"
#include <complex.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

static void on_signal(int number) { printf("signal %d\n", number); }
static void at_the_end(void) { puts("quick"), fflush(stdout); }
static int sign(int value) { return (value > 0) - (value < 0); }

static void wide_text(void) {
  wchar_t text[40], *rest;
  char bytes[20];
  printf("%d ", swprintf(text, 40, L"%5ls|%-4s|%x|%lc", L"ab", "cd", 255, L'e'));
  printf("%ls %zu %d\n", text, wcslen(text), swprintf(text + 30, 3, L"%d", 1234) < 0);
  wcsncat(wcscat(wcscpy(text, L"one, "), L"two,,"), L"three and more", 5);
  printf("%td %td %zu %d %d\n", wcsstr(text, L"two") - text, wcsrchr(text, L',') - text,
         wcsspn(text, L"eno"), sign(wcscmp(text, L"one")), sign(wcsncmp(text, L"one!", 3)));
  for (wchar_t *word = wcstok(text, L", ", &rest); word; word = wcstok(NULL, L", ", &rest))
    printf("[%.4ls]", word);
  printf("%ld ", wcstol(L" -0x1fz", &rest, 0));
  printf("%ls %g\n", rest, wcstod(L"2.5e1", NULL));
  printf("%zu %zu ", mbstowcs(text, "plain", 40), wcstombs(NULL, L"four", 0));
  printf("%zu %s %d\n", wcstombs(bytes, text, 20), bytes, wctomb(bytes + 10, 0x20ac));
  for (wint_t each = 0; each < 300; each += 7)
    printf("%d%d%x ", !iswalpha(each), !iswctype(each, wctype("punct")), (int)towupper(each));
}

static void options(void) {
  char *arguments[] = {"name", "-ab", "-cvalue", "-c", "next", "-x", "--", "-a", NULL};
  for (int letter; (letter = getopt(8, arguments, ":abc:")) != -1;)
    printf("%c %s %d\n", letter, letter == 'c' ? optarg : "", optind);
  setenv("ONE", "1", 0), setenv("ONE", "2", 0), setenv("TWO", "3", 1), setenv("TWO", "4", 1);
  printf("%d %s %s ", optind, getenv("ONE"), getenv("TWO"));
  unsetenv("ONE");
  printf("%d %s %s\n", !getenv("ONE"), setlocale(LC_ALL, NULL), localeconv()->decimal_point);
}

static void atomics(void) {
  static _Atomic long long wide = 5;
  static _Atomic int narrow = 3;
  long long expected = 4;
  printf("%d ", atomic_compare_exchange_strong(&wide, &expected, 1));
  printf("%d ", atomic_compare_exchange_strong(&wide, &expected, 1LL << 40));
  wide += 7, narrow ^= 6, atomic_fetch_sub(&narrow, 9);
  printf("%lld %d\n", atomic_exchange(&wide, 0), atomic_load(&narrow));
}

int main(int argc, char **argv) {
  char text[200], *line = NULL;
  size_t capacity = 0;
  ROUNDS ("date ") {
    time_t moment = (time_t)next() - 1000000000;
    strftime(text, sizeof text, "%a %A %b %B %c %C %D %e %F %g %G %I %j %p %r %u %U %V %W %y %%",
             gmtime(&moment));
    printf("%s %.24s %zu", text, ctime(&moment), strftime(text + 190, 4, "%Y", gmtime(&moment)));
  }
  wide_text(), options(), atomics();
  while (getline(&line, &capacity, stdin) >= 0)
    printf("<%s>", line);
  printf("%d ", asprintf(&line, "%s-%d", "Needle", 42));
  printf("%s %s %s\n", strcasestr(line, "DLE"), (char *)memrchr(line, 'e', 9),
         strchrnul(line, 'z'));
  srand48(7);
  printf("%ld ", lrand48());
  double complex power = cpow(1 + 2 * I, 0.5 - I), logarithm = clog(-0.6 + 0.9 * I);
  printf("%.12f %.12f %.12f %.12f\n", creal(power), cimag(power), creal(logarithm), carg(power));
  printf("%.15g %g %.15f %.15f\n", tgamma(20), lgamma(2), erf(0.5), erfc(3));
  struct timespec before, after;
  clock_gettime(CLOCK_MONOTONIC, &before), usleep(2000), clock_gettime(CLOCK_MONOTONIC, &after);
  printf("%d\n",
         (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 2000000);
  signal(SIGINT, on_signal), signal(SIGTERM, SIG_IGN), raise(SIGINT), raise(SIGTERM);
  at_quick_exit(at_the_end);
  quick_exit(0);
}
