/* Dates and times as text, in the C locale and in UTC. */
#include "../libc/internal.h"
#include <string.h>
#include <time.h>

static const char days[][10] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                "Thursday", "Friday", "Saturday"};
static const char months[][10] = {"January",   "February", "March",    "April",
                                  "May",       "June",     "July",     "August",
                                  "September", "October",  "November", "December"};

/* What a letter is short for, or null. */
static const char *expansion(char letter) {
  static const char table[][23] = {"c%a %b %e %H:%M:%S %Y",
                                   "D%m/%d/%y",
                                   "F%Y-%m-%d",
                                   "h%b",
                                   "n\n",
                                   "r%I:%M:%S %p",
                                   "R%H:%M",
                                   "t\t",
                                   "T%H:%M:%S",
                                   "x%D",
                                   "X%T",
                                   "z+0000",
                                   "ZGMT"};
  for (size_t index = 0; index < sizeof table / sizeof *table; index++)
    if (table[index][0] == letter)
      return table[index] + 1;
  return NULL;
}

/* A week of ISO 8601 belongs to the year that has its Thursday. */
static struct tm thursday_of(struct tm date) {
  date.tm_mon = date.tm_hour = date.tm_min = date.tm_sec = 0;
  date.tm_mday = date.tm_yday + 4 - (date.tm_wday + 6) % 7;
  mktime(&date);
  return date;
}

static int convert(FILE *stream, char letter, const struct tm *date) {
  long year = date->tm_year + 1900L;
  switch (letter) {
  case 'a':
  case 'A': return fprintf(stream, "%.*s", letter == 'a' ? 3 : 9, days[date->tm_wday % 7u]);
  case 'b':
  case 'B': return fprintf(stream, "%.*s", letter == 'b' ? 3 : 9, months[date->tm_mon % 12u]);
  case 'C': return fprintf(stream, "%02ld", year / 100);
  case 'd': return fprintf(stream, "%02d", date->tm_mday);
  case 'e': return fprintf(stream, "%2d", date->tm_mday);
  case 'g': return fprintf(stream, "%02d", (thursday_of(*date).tm_year % 100 + 100) % 100);
  case 'G': return fprintf(stream, "%ld", thursday_of(*date).tm_year + 1900L);
  case 'H': return fprintf(stream, "%02d", date->tm_hour);
  case 'I': return fprintf(stream, "%02d", (date->tm_hour + 11) % 12 + 1);
  case 'j': return fprintf(stream, "%03d", date->tm_yday + 1);
  case 'm': return fprintf(stream, "%02d", date->tm_mon + 1);
  case 'M': return fprintf(stream, "%02d", date->tm_min);
  case 'p': return fprintf(stream, date->tm_hour < 12 ? "AM" : "PM");
  case 's': return fprintf(stream, "%lld", (long long)mktime((struct tm[]){*date}));
  case 'S': return fprintf(stream, "%02d", date->tm_sec);
  case 'u': return fprintf(stream, "%d", (date->tm_wday + 6) % 7 + 1);
  case 'U': return fprintf(stream, "%02d", (date->tm_yday + 7 - date->tm_wday) / 7);
  case 'V': return fprintf(stream, "%02d", thursday_of(*date).tm_yday / 7 + 1);
  case 'w': return fprintf(stream, "%d", date->tm_wday);
  case 'W': return fprintf(stream, "%02d", (date->tm_yday + 7 - (date->tm_wday + 6) % 7) / 7);
  case 'y': return fprintf(stream, "%02ld", (year % 100 + 100) % 100);
  case 'Y': return fprintf(stream, "%ld", year);
  default: return fprintf(stream, letter == '%' ? "%c" : "%%%c", letter);
  }
}

static void write_date(FILE *stream, const char *format, const struct tm *date) {
  for (; *format; format++) {
    if (*format != '%' || !format[1]) {
      fputc(*format, stream);
      continue;
    }
    format += (format[1] == 'E' || format[1] == 'O') && format[2] ? 2 : 1;
    if (expansion(*format))
      write_date(stream, expansion(*format), date);
    else
      convert(stream, *format, date);
  }
}

size_t strftime(char *text, size_t size, const char *format, const struct tm *date) {
  FILE stream = {.buffer = text, .capacity = size, .descriptor = NO_DESCRIPTOR};
  write_date(&stream, format, date);
  if (stream.count == size)
    return 0;
  text[stream.count] = 0;
  return stream.count;
}

char *asctime(const struct tm *date) {
  static char text[32];
  return strftime(text, sizeof text, "%c\n", date) ? text : NULL;
}

char *ctime(const time_t *moment) { return asctime(localtime(moment)); }
