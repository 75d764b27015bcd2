/* <fenv.h>, over one word: the flags in bits 0 to 4, and the rounding mode above them.

   A description whose CPU has such state replaces the two functions that reach it. Without that,
   the word reads as zero, and so an attempt to change it fails. */
#include <fenv.h>

enum { MODE_SHIFT = 5 };

__attribute__((weak)) fenv_t __get_float_state(void) { return 0; }
__attribute__((weak)) void __set_float_state(fenv_t state) {}

const fenv_t __default_float_state = 0;

static int change(fenv_t mask, fenv_t bits) {
  fenv_t state = (__get_float_state() & ~mask) | (bits & mask);
  __set_float_state(state);
  return __get_float_state() != state;
}

int fegetround(void) { return __get_float_state() >> MODE_SHIFT; }

int fesetround(int mode) {
  return mode < FE_TONEAREST || mode > FE_UPWARD || change(~FE_ALL_EXCEPT, mode << MODE_SHIFT);
}

int fetestexcept(int flags) { return __get_float_state() & flags & FE_ALL_EXCEPT; }
int feclearexcept(int flags) { return change(flags & FE_ALL_EXCEPT, 0); }
int feraiseexcept(int flags) { return change(flags & FE_ALL_EXCEPT, flags); }

int fegetexceptflag(fexcept_t *saved, int flags) {
  *saved = fetestexcept(flags);
  return 0;
}

int fesetexceptflag(const fexcept_t *saved, int flags) {
  return change(flags & FE_ALL_EXCEPT, *saved);
}

int fegetenv(fenv_t *saved) {
  *saved = __get_float_state();
  return 0;
}

int fesetenv(const fenv_t *saved) { return change(-1, *saved); }
int feholdexcept(fenv_t *saved) { return fegetenv(saved) || feclearexcept(FE_ALL_EXCEPT); }
int feupdateenv(const fenv_t *saved) { return change(-1, *saved | fetestexcept(FE_ALL_EXCEPT)); }
