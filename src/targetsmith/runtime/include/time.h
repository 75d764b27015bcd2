#pragma once
#include <sys/types.h>

#define CLOCKS_PER_SEC 1000000L

struct tm {
  int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
};

/* There is no clock: both give -1. */
clock_t clock(void);
time_t time(time_t *);

/* Local time is UTC. */
double difftime(time_t, time_t);
struct tm *gmtime(const time_t *);
struct tm *localtime(const time_t *);
time_t mktime(struct tm *);
