#pragma once
#include <sys/cdefs.h>
#include <time.h>

__BEGIN_DECLS

struct timeval {
  time_t tv_sec;
  suseconds_t tv_usec;
};

struct timezone {
  int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *__restrict, void *__restrict);

__END_DECLS
