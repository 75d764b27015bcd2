/* The host's clocks. The simulator's count the program's own cycles. */
#include "../libc/internal.h"
#include <errno.h>
#include <sys/time.h>
#include <unistd.h>

static int read_clock(clockid_t clock, struct timespec *now) {
  int64_t parts[2];
  intptr_t result = __host_call(__HOST_CLOCK, clock, (intptr_t)parts, 0);
  *now = result < 0 ? (struct timespec){-1, 0} : (struct timespec){parts[0], parts[1]};
  if (result < 0)
    errno = -result;
  return -(result < 0);
}

int clock_gettime(clockid_t clock, struct timespec *now) { return read_clock(clock, now); }

int timespec_get(struct timespec *now, int base) {
  return base == TIME_UTC && !read_clock(CLOCK_REALTIME, now);
}

clock_t clock(void) {
  struct timespec now;
  if (read_clock(CLOCK_PROCESS_CPUTIME_ID, &now))
    return -1;
  return (unsigned long)now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / 1000;
}

time_t time(time_t *result) {
  struct timespec now;
  read_clock(CLOCK_REALTIME, &now);
  if (result)
    *result = now.tv_sec;
  return now.tv_sec;
}

int gettimeofday(struct timeval *result, void *zone) {
  struct timespec now;
  int status = read_clock(CLOCK_REALTIME, &now);
  if (result)
    *result = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  if (zone)
    *(struct timezone *)zone = (struct timezone){0, 0};
  return status;
}

static int64_t nanoseconds(struct timespec time) { return time.tv_sec * 1000000000 + time.tv_nsec; }

static int wait_for(struct timespec duration) {
  struct timespec start, now;
  read_clock(CLOCK_MONOTONIC, &start);
  while (!read_clock(CLOCK_MONOTONIC, &now))
    if (nanoseconds(now) - nanoseconds(start) >= nanoseconds(duration))
      return 0;
  return -1;
}

int nanosleep(const struct timespec *duration, struct timespec *left) {
  return wait_for(*duration);
}
unsigned sleep(unsigned seconds) { return wait_for((struct timespec){seconds, 0}) ? seconds : 0; }

int usleep(useconds_t count) {
  return wait_for((struct timespec){count / 1000000, count % 1000000 * 1000});
}
