/* The three standard streams. Output is flushed at each newline, before input and at exit, so
   little is lost when a program crashes. Standard error is not buffered. */
#include "internal.h"
#include <errno.h>
#include <string.h>

/* Output seldom waits for more than a line, and a small RAM has little to spare. */
static char input_buffer[BUFSIZ], output_buffer[64];

FILE __stdin = {.buffer = input_buffer, .capacity = BUFSIZ, .descriptor = 0};
FILE __stdout = {
    .buffer = output_buffer, .capacity = sizeof output_buffer, .descriptor = 1, .buffering = _IOLBF};
FILE __stderr = {.descriptor = 2, .buffering = _IONBF};

static bool write_through(FILE *stream, const char *data, size_t size) {
  while (size) {
    size_t part = size < INTPTR_MAX ? size : INTPTR_MAX;
    intptr_t written = __host_call(__HOST_WRITE, stream->descriptor, (intptr_t)data, part);
    if (written <= 0) {
      stream->failed = true;
      return false;
    }
    data += written;
    size -= written;
  }
  return true;
}

static inline bool flush(FILE *stream) {
  size_t count = stream->count;
  stream->count = 0;
  return write_through(stream, stream->buffer, count);
}

static void flush_output(void) { flush(stdout); }

/* What does not fit in a string is dropped. */
bool __write_stream(FILE *stream, const char *data, size_t size) {
  if (stream->buffering == _IONBF)
    return write_through(stream, data, size);
  if (stream->descriptor == 0)
    return false;
  for (; size && stream->count != stream->capacity; size--) {
    char character = stream->buffer[stream->count++] = *data++;
    if (stream->descriptor != NO_DESCRIPTOR) {
      bool is_due = stream->count == stream->capacity || (character == '\n' && stream->buffering);
      __flush_at_exit = flush_output;
      if (is_due && !flush(stream))
        return false;
    }
  }
  return true;
}

int fputc(int character, FILE *stream) {
  char byte = character;
  return __write_stream(stream, &byte, 1) ? (unsigned char)byte : EOF;
}

int putc(int character, FILE *stream) { return fputc(character, stream); }
int putchar(int character) { return fputc(character, stdout); }

int fputs(const char *text, FILE *stream) {
  return __write_stream(stream, text, strlen(text)) ? 1 : EOF;
}

int puts(const char *text) {
  size_t length = strlen(text);
  bool written = __write_stream(stdout, text, length) && __write_stream(stdout, "\n", 1);
  return written ? (int)((length + 1) & __INT_MAX__) : EOF;
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
  return size && __write_stream(stream, data, size * count) ? count : 0;
}

void perror(const char *context) {
  if (context && *context) {
    fputs(context, stderr);
    fputs(": ", stderr);
  }
  fputs(strerror(errno), stderr);
  fputs("\n", stderr);
}

static bool refill(FILE *stream) {
  if (stream->at_end || stream->descriptor == NO_DESCRIPTOR)
    return false;
  if (__flush_at_exit)
    __flush_at_exit();
  intptr_t count = __host_call(__HOST_READ, 0, (intptr_t)stream->buffer, stream->capacity);
  stream->at_end = count == 0;
  stream->failed |= count < 0;
  stream->position = 0;
  stream->count = count > 0 ? count : 0;
  return count > 0;
}

int fgetc(FILE *stream) {
  if (stream->has_pushed) {
    stream->has_pushed = false;
    return stream->pushed;
  }
  if (stream->descriptor > 0 || (stream->position == stream->count && !refill(stream)))
    return EOF;
  return (unsigned char)stream->buffer[stream->position++];
}

int getc(FILE *stream) { return fgetc(stream); }
int getchar(void) { return fgetc(stdin); }

int ungetc(int character, FILE *stream) {
  if (character == EOF)
    return EOF;
  if (stream->has_pushed) {
    if (stream->descriptor != 0 || stream->position == 0)
      return EOF;
    stream->buffer[--stream->position] = stream->pushed;
  }
  stream->has_pushed = true;
  stream->at_end = false;
  return stream->pushed = character;
}

char *fgets(char *line, int size, FILE *stream) {
  int length = 0, character = 0;
  while (length < size - 1 && character != '\n' && (character = fgetc(stream)) != EOF)
    line[length++] = character;
  if (size <= 0 || (length == 0 && character == EOF))
    return NULL;
  line[length] = 0;
  return line;
}

size_t fread(void *data, size_t size, size_t count, FILE *stream) {
  char *next = data;
  for (size_t item = 0; item < count; item++)
    for (size_t byte = 0; byte < size; byte++) {
      int character = fgetc(stream);
      if (character == EOF)
        return item;
      *next++ = character;
    }
  return size ? count : 0;
}

int fflush(FILE *stream) { return (stream && stream != stdout) || flush(stdout) ? 0 : EOF; }
int fclose(FILE *stream) { return fflush(stream); }
int feof(FILE *stream) { return stream->at_end; }
int ferror(FILE *stream) { return stream->failed; }
int fileno(FILE *stream) { return stream->descriptor; }
void clearerr(FILE *stream) { stream->at_end = stream->failed = false; }

/* Only the mode of standard output changes, and it keeps its own buffer. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
  if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF)
    return EOF;
  if (stream == stdout)
    stream->buffering = mode;
  return fflush(stream);
}

void setbuf(FILE *stream, char *buffer) { setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, 0); }

FILE *fopen(const char *path, const char *mode) {
  fail(ENOENT);
  return NULL;
}

FILE *freopen(const char *path, const char *mode, FILE *stream) { return fopen(path, mode); }
FILE *tmpfile(void) { return fopen("", "w+"); }
int remove(const char *path) { return fail(ENOENT); }
int rename(const char *old_path, const char *new_path) { return fail(ENOENT); }
int fseek(FILE *stream, long offset, int origin) { return fail(ESPIPE); }
long ftell(FILE *stream) { return fail(ESPIPE); }
void rewind(FILE *stream) { clearerr(stream); }
