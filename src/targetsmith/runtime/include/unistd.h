#pragma once
#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

extern char **environ;

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
__attribute__((__noreturn__)) void _exit(int);
