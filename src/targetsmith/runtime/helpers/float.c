/* IEEE 754 arithmetic and conversions from integer operations alone, under libgcc's names.

   Results are correctly rounded to nearest, subnormals included. There are no exception flags. */
#include "formats.h"

#define FORMAT sf
#include "arithmetic.h"
#define FORMAT df
#include "arithmetic.h"
#ifdef HAS_QUAD
#define FORMAT tf
#include "arithmetic.h"
#endif

#define INFINITE_IN(format) \
  ((format##_bits)((format##_bits) - 1 >> 1 >> format##_fraction << format##_fraction))

#define CONVERSION(name, from, to)                                                  \
  to##_real name(from##_real value) {                                               \
    from##_bits bits = REINTERPRET(from##_bits, value);                             \
    bool negative = bits >> (BITS_OF(bits) - 1);                                    \
    to##_bits result = (to##_bits)negative << (BITS_OF(result) - 1);                \
    if (!from##_is_special(bits)) {                                                 \
      int exponent;                                                                 \
      from##_bits significand = from##_unpack(bits, &exponent);                     \
      result = to##_pack(negative, exponent, ALIGN_TOP(to##_bits, significand));    \
    } else if (from##_is_nan(bits)) {                                               \
      from##_bits payload = bits << (BITS_OF(bits) - from##_fraction);              \
      result |= INFINITE_IN(to) | (to##_bits)1 << (to##_fraction - 1) |             \
                ALIGN_TOP(to##_bits, payload) >> (BITS_OF(result) - to##_fraction); \
    } else if (from##_magnitude(bits)) {                                            \
      result |= INFINITE_IN(to);                                                    \
    }                                                                               \
    return REINTERPRET(to##_real, result);                                          \
  }

#define CONVERSIONS(narrow, wide)                     \
  CONVERSION(__extend##narrow##wide##2, narrow, wide) \
  CONVERSION(__trunc##wide##narrow##2, wide, narrow)

CONVERSIONS(hf, sf)
CONVERSIONS(hf, df)
CONVERSIONS(sf, df)
#ifdef HAS_QUAD
CONVERSIONS(hf, tf)
CONVERSIONS(sf, tf)
CONVERSIONS(df, tf)
#endif
