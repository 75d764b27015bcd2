#pragma once
#include <sys/cdefs.h>
#include <sys/types.h>

__BEGIN_DECLS

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

extern char **environ;

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
__attribute__((__noreturn__)) void _exit(int);
int close(int);
int isatty(int);
off_t lseek(int, off_t, int);
int unlink(const char *);
pid_t getpid(void);
unsigned sleep(unsigned);
int usleep(useconds_t);

extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const[], const char *);

__END_DECLS
