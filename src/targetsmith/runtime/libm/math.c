/* The functions of <math.h> whose results are exact or correctly rounded, for each float type. */
#include "../helpers/formats.h"
#include <fenv.h>
#include <limits.h>
#include <math.h>

typedef enum { TOWARD_ZERO, DOWN, UP, TIES_AWAY, TIES_TO_EVEN } Rounding;

static Rounding current_rounding(void) {
  int mode = fegetround();
  return mode == FE_TONEAREST ? TIES_TO_EVEN : mode - FE_TOWARDZERO;
}

#define Float float
#define SUFFIX f
#define FORMAT sf
#include "exact.h"

#define Float double
#define SUFFIX
#define FORMAT DOUBLE_FORMAT
#include "exact.h"

#define Float long double
#define SUFFIX l
#define FORMAT LONG_DOUBLE_FORMAT
#include "exact.h"
