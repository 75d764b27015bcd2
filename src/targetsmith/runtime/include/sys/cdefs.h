#pragma once

#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif

/* Names that standard C leaves to programs are not declared under -std=c11 and its like. */
#if !defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE || \
    defined _DEFAULT_SOURCE || defined _GNU_SOURCE
#define __HAS_POSIX 1
#else
#define __HAS_POSIX 0
#endif
