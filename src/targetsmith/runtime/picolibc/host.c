/* What picolibc leaves to a board, in terms of host calls: the start, the end, the standard streams
   and the clock. It is compiled against the sysroot's own headers. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

intptr_t __host_call(intptr_t number, intptr_t first, intptr_t second, intptr_t third);
void __set_thread_pointer(void *);
void __libc_init_array(void);
int main(int, char **, char **);
extern char __tls_start[];

static char line[256];
static unsigned line_length;

static intptr_t checked(intptr_t result) {
  if (result >= 0)
    return result;
  errno = -result;
  return -1;
}

static int flush_line(FILE *stream) {
  unsigned length = line_length;
  line_length = 0;
  for (intptr_t done = 0, count; done < (intptr_t)length; done += count)
    if ((count = __host_call(__HOST_WRITE, 1, (intptr_t)line + done, length - done)) <= 0)
      return EOF;
  return 0;
}

static int put_output(char character, FILE *stream) {
  line[line_length++] = character;
  return character == '\n' || line_length == sizeof line ? flush_line(stream) : 0;
}

static int put_error(char character, FILE *stream) {
  return __host_call(__HOST_WRITE, 2, (intptr_t)&character, 1) == 1 ? 0 : EOF;
}

static int get_input(FILE *stream) {
  unsigned char byte;
  flush_line(stream);
  intptr_t count = __host_call(__HOST_READ, 0, (intptr_t)&byte, 1);
  return count == 1 ? byte : count ? _FDEV_ERR : _FDEV_EOF;
}

static FILE input = FDEV_SETUP_STREAM(NULL, get_input, NULL, _FDEV_SETUP_READ);
static FILE output = FDEV_SETUP_STREAM(put_output, NULL, flush_line, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(put_error, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &input, *const stdout = &output, *const stderr = &errors;

void __start(intptr_t *stack) {
  char **arguments = (char **)(stack + 1);
  environ = arguments + stack[0] + 1;
  __set_thread_pointer(__tls_start);
  __libc_init_array();
  exit(main(stack[0], arguments, environ));
}

void _exit(int status) {
  flush_line(NULL);
  for (;;)
    __host_call(__HOST_EXIT, status, 0, 0);
}

ssize_t read(int descriptor, void *data, size_t size) {
  return checked(__host_call(__HOST_READ, descriptor, (intptr_t)data, size));
}

ssize_t write(int descriptor, const void *data, size_t size) {
  return checked(__host_call(__HOST_WRITE, descriptor, (intptr_t)data, size));
}

static int read_clock(int clock, struct timeval *now) {
  int64_t parts[2] = {0, 0};
  int status = checked(__host_call(__HOST_CLOCK, clock, (intptr_t)parts, 0));
  *now = (struct timeval){parts[0], (long)parts[1] / 1000};
  return status;
}

enum { HOST_REAL_TIME = 0, HOST_PROCESS_TIME = 2 };

int gettimeofday(struct timeval *now, void *zone) { return read_clock(HOST_REAL_TIME, now); }

clock_t times(struct tms *used) {
  struct timeval now;
  int status = read_clock(HOST_PROCESS_TIME, &now);
  *used =
      (struct tms){.tms_utime = (now.tv_sec * 1000000 + now.tv_usec) * CLOCKS_PER_SEC / 1000000};
  return status ? (clock_t)-1 : used->tms_utime;
}

int open(const char *path, int flags, ...) { return checked(-ENOENT); }
int stat(const char *path, struct stat *status) { return checked(-ENOENT); }
int fstat(int descriptor, struct stat *status) { return checked(-ENOSYS); }
int unlink(const char *path) { return checked(-ENOENT); }
int close(int descriptor) { return (unsigned)descriptor <= 2 ? 0 : checked(-EBADF); }
off_t lseek(int descriptor, off_t offset, int origin) { return checked(-ESPIPE); }
pid_t getpid(void) { return 1; }
int kill(pid_t process, int number) { _exit(128 + number); }
