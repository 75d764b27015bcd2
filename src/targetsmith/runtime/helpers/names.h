/* Integer types by libgcc's mode names, and the pasting that the templates need. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef uint8_t qi_bits;
typedef uint16_t hi_bits;
typedef uint32_t si_bits;
typedef uint64_t di_bits;
typedef unsigned __int128 ti_bits;
typedef int8_t qi_signed;
typedef int16_t hi_signed;
typedef int32_t si_signed;
typedef int64_t di_signed;
typedef __int128 ti_signed;

#define PASTE_NOW(first, second, third) first##second##third
#define PASTE(first, second, third) PASTE_NOW(first, second, third)
#define BITS_OF(type) ((int)sizeof(type) * 8)
#define INLINE static inline __attribute__((always_inline, unused))
#define SHARED static __attribute__((noinline, unused))

/* Up to this width, arithmetic is done whole; beyond it, by halves. */
#define WORD_BITS (__SIZEOF_POINTER__ > 4 ? 64 : 32)
