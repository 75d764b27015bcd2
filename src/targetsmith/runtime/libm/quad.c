/* The transcendental functions for a long double of 128 bits. */
#include "../helpers/formats.h"

#ifdef HAS_QUAD
#define Float long double
#define SUFFIX l
#define FORMAT tf
#define DIGITS 128
#include "transcendental.h"

#include "special.h"
#endif
