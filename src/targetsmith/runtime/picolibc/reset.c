/* On bare metal, picolibc starts as our own library does. */
#include "../libc/reset.c"
