#pragma once
#include <stddef.h>
#include <stdint.h>

typedef __PTRDIFF_TYPE__ ssize_t;
typedef long off_t;
typedef long clock_t;
typedef __INT64_TYPE__ time_t;
typedef int clockid_t, pid_t;
typedef unsigned mode_t;
typedef long suseconds_t;
typedef unsigned long useconds_t;
