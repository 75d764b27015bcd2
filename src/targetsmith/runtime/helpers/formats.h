/* The IEEE 754 formats by libgcc's mode names: hf, sf, df and tf.

   For a FORMAT, F(bits) is the integer that holds it and F(real) the type in which helpers pass it.
   That is an integer for tf, and for hf and df where C has no such type. */
#pragma once
#include "names.h"

#define F(name) PASTE(FORMAT, _, name)
#define Bits F(bits)
#define Real F(real)
#define WIDTH BITS_OF(Bits)
#define FRACTION F(fraction)
#define ONE ((Bits)1)
#define SIGN ((Bits)(ONE << (WIDTH - 1)))
#define HIDDEN ((Bits)(ONE << FRACTION))
#define QUIET ((Bits)(HIDDEN >> 1))
#define INFINITE ((Bits)(SIGN - HIDDEN))
#define DEFAULT_NAN ((Bits)(INFINITE | QUIET))
#define BIAS ((1 << (WIDTH - FRACTION - 2)) - 1)
#define UNIT ((Bits)((Bits)BIAS << FRACTION))

/* An unpacked significand has its leading one at bit POINT, with GUARD spare bits at the bottom. */
#define POINT (WIDTH - 2)
#define GUARD (POINT - FRACTION)

enum { hf_fraction = 10, sf_fraction = 23, df_fraction = 52, tf_fraction = 112 };
typedef uint16_t hf_bits;
typedef uint32_t sf_bits;
typedef uint64_t df_bits;
typedef ti_bits tf_bits, tf_real;
typedef float sf_real;

#ifdef __FLT16_MANT_DIG__
typedef _Float16 hf_real;
#else
typedef hf_bits hf_real;
#endif

#if __DBL_MANT_DIG__ == 53
typedef double df_real;
#define DOUBLE_FORMAT df
#else
typedef df_bits df_real;
#define DOUBLE_FORMAT sf
#endif

#if __LDBL_MANT_DIG__ == 113
#define HAS_QUAD 1
#define LONG_DOUBLE_FORMAT tf
#elif __LDBL_MANT_DIG__ == 53
#define LONG_DOUBLE_FORMAT df
#elif __LDBL_MANT_DIG__ == 24
#define LONG_DOUBLE_FORMAT sf
#else
#error "long double must be an IEEE 754 format of 32, 64 or 128 bits"
#endif

#define REINTERPRET(type, value) __builtin_bit_cast(type, value)

#define FORMAT hf
#include "unpacked.h"
#define FORMAT sf
#include "unpacked.h"
#define FORMAT df
#include "unpacked.h"
#define FORMAT tf
#include "unpacked.h"

/* The unsigned `value` as another type, top bit to top bit. What is cut off becomes sticky. */
#define EXCESS(first, second) \
  (sizeof(first) > sizeof(second) ? BITS_OF(first) - BITS_OF(second) : 0)
#define ALIGN_TOP(type, value)                                            \
  ((type)((type)((value) >> EXCESS(value, type)) << EXCESS(type, value) | \
          ((value) >> EXCESS(value, type) << EXCESS(value, type) != (value))))
