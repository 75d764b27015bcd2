/* <complex.h>, for each float type. */
#include "../helpers/names.h"
#include <complex.h>
#include <math.h>

#define Float float
#define SUFFIX f
#include "complex_functions.h"

#define Float double
#define SUFFIX
#include "complex_functions.h"

#define Float long double
#define SUFFIX l
#include "complex_functions.h"
