/* The Gregorian calendar in UTC. Years are counted from March, which puts the leap day last. */
#include <time.h>

#define SECONDS_PER_DAY 86400L
#define DAYS_PER_400_YEARS 146097L
#define DAYS_BEFORE_1970 719468L

double difftime(time_t end, time_t start) { return end - start; }

static time_t divide_down(time_t dividend, long divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}

/* The first day of a month, counted from 1970. January is 0, and any month is allowed. */
static time_t first_day(time_t year, time_t month) {
  time_t years = divide_down(month - 2, 12);
  year += years;
  int days_before_month = ((int)(month - 2 - years * 12) * 153 + 2) / 5;
  time_t leap_days = divide_down(year, 4) - divide_down(year, 100) + divide_down(year, 400);
  return year * 365 + leap_days + days_before_month - DAYS_BEFORE_1970;
}

static struct tm *split_time(time_t moment, struct tm *parts) {
  time_t day = divide_down(moment, SECONDS_PER_DAY);
  long second = moment - day * SECONDS_PER_DAY;
  time_t year = 1971 + divide_down(day * 400, DAYS_PER_400_YEARS);
  int month = 11;
  while (first_day(year, 0) > day)
    year--;
  while (first_day(year, month) > day)
    month--;
  *parts = (struct tm){
      .tm_sec = second % 60,
      .tm_min = second / 60 % 60,
      .tm_hour = second / 3600,
      .tm_mday = day - first_day(year, month) + 1,
      .tm_mon = month,
      .tm_year = year - 1900,
      .tm_wday = day + 4 - divide_down(day + 4, 7) * 7,
      .tm_yday = day - first_day(year, 0),
  };
  return parts;
}

struct tm *gmtime(const time_t *moment) {
  static struct tm parts;
  return split_time(*moment, &parts);
}

struct tm *localtime(const time_t *moment) { return gmtime(moment); }
struct tm *gmtime_r(const time_t *moment, struct tm *parts) { return split_time(*moment, parts); }
struct tm *localtime_r(const time_t *moment, struct tm *parts) {
  return split_time(*moment, parts);
}
time_t timegm(struct tm *parts) { return mktime(parts); }

time_t mktime(struct tm *parts) {
  time_t day = first_day(parts->tm_year + (time_t)1900, parts->tm_mon) + parts->tm_mday - 1;
  time_t moment = ((day * 24 + parts->tm_hour) * 60 + parts->tm_min) * 60 + parts->tm_sec;
  split_time(moment, parts);
  return moment;
}
