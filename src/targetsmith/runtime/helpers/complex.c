/* Integer powers, and complex products and quotients with the infinities of C's annex G. */
#include "formats.h"

#define Float float
#define SUFFIX f
#define FORMAT sf
#define COMPLEX_MODE sc
#include "complex.h"

#if __DBL_MANT_DIG__ == 53
#define Float double
#define SUFFIX
#define FORMAT df
#define COMPLEX_MODE dc
#include "complex.h"
#endif

#ifdef HAS_QUAD
#define Float long double
#define SUFFIX l
#define FORMAT tf
#define COMPLEX_MODE tc
#include "complex.h"
#endif
