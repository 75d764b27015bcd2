/* The heap: chunks with boundary tags, merged when freed and kept in lists by power of two.

   A chunk is a header word, then the caller's bytes. A free one holds its links, and its size again
   in its last word. No two free chunks touch, and none touches the unused top of the heap. */
#include "internal.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

extern char __heap_start[], __heap_end[];

typedef struct Chunk {
  size_t header; /* the size of the whole chunk, and two flags */
  struct Chunk *next, **link;
} Chunk;

enum { IS_FREE = 1, AFTER_FREE = 2, FLAGS = 3 };

#define WORD sizeof(size_t)
#define ALIGNMENT (_Alignof(max_align_t) > 2 * WORD ? _Alignof(max_align_t) : 2 * WORD)
#define SMALLEST (ALIGNMENT > 4 * WORD ? ALIGNMENT : 4 * WORD)

/* How far a list that may hold no fit is searched while there are other ways. */
enum { PATIENCE = 8 };

static Chunk *lists[WORD * 8 - 2];
static size_t list_count;
static char *top;

static inline size_t size_of(Chunk *chunk) { return chunk->header & ~(size_t)FLAGS; }
static inline Chunk *after(Chunk *chunk, size_t size) { return (Chunk *)((char *)chunk + size); }
static inline Chunk *chunk_of(void *memory) { return (Chunk *)((char *)memory - WORD); }

static size_t list_for(size_t size) {
  size_t list = 0;
  for (size /= 2 * SMALLEST; size; size >>= 1)
    list++;
  return list;
}

static void unlist(Chunk *chunk) {
  *chunk->link = chunk->next;
  if (chunk->next)
    chunk->next->link = chunk->link;
}

static void release(Chunk *chunk) {
  size_t size = size_of(chunk);
  if (chunk->header & AFTER_FREE) {
    size_t before = ((size_t *)chunk)[-1];
    chunk = (Chunk *)((char *)chunk - before);
    size += before;
    unlist(chunk);
  }
  Chunk *next = after(chunk, size);
  if ((char *)next == top) {
    top = (char *)chunk;
    return;
  }
  if (next->header & IS_FREE) {
    unlist(next);
    size += size_of(next);
    next = after(chunk, size);
  }
  next->header |= AFTER_FREE;
  ((size_t *)next)[-1] = size;
  chunk->header = size | IS_FREE;
  size_t list = list_for(size);
  if (list >= list_count)
    list_count = list + 1;
  chunk->link = &lists[list];
  chunk->next = lists[list];
  if (chunk->next)
    chunk->next->link = &chunk->next;
  lists[list] = chunk;
}

/* Cuts a chunk that is in use in two, and returns the second part. */
static Chunk *split(Chunk *chunk, size_t size) {
  Chunk *rest = after(chunk, size);
  rest->header = size_of(chunk) - size;
  chunk->header -= rest->header;
  return rest;
}

/* Frees what a chunk has beyond `size`, and returns the caller's part. */
static void *trim(Chunk *chunk, size_t size) {
  if (size_of(chunk) - size >= SMALLEST)
    release(split(chunk, size));
  return (char *)chunk + WORD;
}

static void claim(Chunk *chunk) {
  unlist(chunk);
  chunk->header &= ~(size_t)IS_FREE;
  after(chunk, size_of(chunk))->header &= ~(size_t)AFTER_FREE;
}

static Chunk *claim_fit(size_t size, size_t patience) {
  for (size_t list = list_for(size); list < list_count; list++) {
    size_t tries = patience;
    for (Chunk *chunk = lists[list]; chunk && tries--; chunk = chunk->next)
      if (size_of(chunk) >= size) {
        claim(chunk);
        return chunk;
      }
  }
  return NULL;
}

static bool raise_top(size_t size) {
  if ((uintptr_t)top > (uintptr_t)__heap_end || size > (uintptr_t)__heap_end - (uintptr_t)top)
    return false;
  top += size;
  return true;
}

/* A request that is too large for any heap gets a size that is too. */
static size_t chunk_size(size_t request) {
  if (request > SIZE_MAX - 2 * SMALLEST)
    return -ALIGNMENT;
  size_t size = (request + WORD + ALIGNMENT - 1) & -ALIGNMENT;
  return size < SMALLEST ? SMALLEST : size;
}

static void *out_of_memory(void) {
  errno = ENOMEM;
  return NULL;
}

void *malloc(size_t request) {
  size_t size = chunk_size(request);
  if (!top)
    top = (char *)(((uintptr_t)__heap_start + WORD + ALIGNMENT - 1) & -ALIGNMENT) - WORD;
  Chunk *chunk = claim_fit(size, PATIENCE);
  if (!chunk && raise_top(size)) {
    chunk = (Chunk *)(top - size);
    chunk->header = size;
  }
  if (!chunk)
    chunk = claim_fit(size, SIZE_MAX);
  return chunk ? trim(chunk, size) : out_of_memory();
}

void free(void *memory) {
  if (memory)
    release(chunk_of(memory));
}

void *calloc(size_t count, size_t size) {
  if (size && count > SIZE_MAX / size)
    return out_of_memory();
  void *memory = malloc(count * size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

static void grow_in_place(Chunk *chunk, size_t extra) {
  Chunk *next = after(chunk, size_of(chunk));
  if ((char *)next == top) {
    if (raise_top(extra))
      chunk->header += extra;
  } else if (next->header & IS_FREE && size_of(next) >= extra) {
    claim(next);
    chunk->header += size_of(next);
  }
}

void *realloc(void *memory, size_t request) {
  if (!memory)
    return malloc(request);
  if (!request) {
    free(memory);
    return NULL;
  }
  Chunk *chunk = chunk_of(memory);
  size_t size = chunk_size(request);
  if (size > size_of(chunk))
    grow_in_place(chunk, size - size_of(chunk));
  if (size <= size_of(chunk))
    return trim(chunk, size);
  void *moved = malloc(request);
  if (moved) {
    memcpy(moved, memory, size_of(chunk) - WORD);
    free(memory);
  }
  return moved;
}

void *aligned_alloc(size_t alignment, size_t request) {
  if (!alignment || alignment & (alignment - 1)) {
    errno = EINVAL;
    return NULL;
  }
  if (alignment <= ALIGNMENT)
    return malloc(request);
  size_t size = chunk_size(request), padded = size + alignment + SMALLEST;
  char *memory = padded > size ? malloc(padded) : out_of_memory();
  if (!memory)
    return NULL;
  Chunk *front = chunk_of(memory);
  Chunk *chunk = split(front, SMALLEST + (-(uintptr_t)(memory + SMALLEST) & (alignment - 1)));
  release(front);
  return trim(chunk, size);
}

int posix_memalign(void **result, size_t alignment, size_t request) {
  if (alignment < sizeof(void *))
    return EINVAL;
  void *memory = aligned_alloc(alignment, request);
  if (!memory)
    return errno;
  *result = memory;
  return 0;
}
