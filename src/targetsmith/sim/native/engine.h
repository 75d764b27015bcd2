/* What the native engine's code starts with. blocks.py and state.py have the same layouts.

   A block of the program is an array of words: for each instruction, its handler and then its
   fields. A handler does its instruction and tail-calls the next, so the five arguments stay in
   registers. The last handler of a block is followed by its exits.

   The generated code first defines the settings of c_source.py. SET_WORDS is the size of a set of
   cells, which is 0 unless there are load-use stalls to count. */

typedef unsigned char u8;
typedef unsigned long long u64;
typedef long long i64;
#define U(bits) unsigned _BitInt(bits)
#define S(bits) signed _BitInt(bits)
#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

struct machine;
#define PARAMETERS u64 *restrict cells, struct machine *restrict m, u8 *memory, u64 *op, i64 budget
typedef i64 handler(PARAMETERS); /* returns how many steps of the budget are left */
#define CALL(next, words) __attribute__((musttail)) return (next)(cells, m, memory, words, budget)

struct block {
  u64 address;
  i64 length; /* more than any budget, once its code is overwritten */
  u64 count;
  handler *start;
  u64 *words;
  struct block *next; /* in the same row of the table */
  u64 extra_cycles;   /* what a run of it takes beyond one for each instruction */
  u64 stalls;         /* how often its first instruction has waited for a load */
  u64 uses[SET_WORDS], loads[SET_WORDS];
};

struct exits {
  struct block *taken, *onward; /* null until first used */
  u64 onward_address;
};

struct range { u64 low, high; };
struct queued { u64 size, place, value, kept; }; /* a store, or with size 0 a write to a cell */

struct machine {
  struct range *readable, *writable; /* each ends with an empty range */
  u8 *watched;
  struct queued *queue;
  handler *search;
  u64 first_address, granules; /* of those that GRANULES describes */
  u64 taken_cycles, stall_cycles;
  u64 stack_low, stack_span; /* where the stack pointer needs no attention */
  u64 pc;          /* where to go on, unless an instruction was handed over */
  u64 last_step;   /* the machine's count of steps once the budget is spent */
  u64 extra_cycles;
  u64 *stopped;    /* the last handler that ran */
  u64 handed_over; /* whether that left its work to the interpreter */
  u64 taken, destination; /* of the branch before a delay slot */
  struct block **link;
  u64 raised; /* by floating-point work in software */
  u64 loaded[SET_WORDS];
};

/* These lie at fixed distances from the machine, and so need no register of their own. */
#define TABLE ((struct block **)((u8 *)m + TABLE_OFFSET))
#define GRANULES ((u8 *)m + GRANULES_OFFSET)

/* A stencil is a handler with holes, which the stitcher fills in each copy: the fields, and where
   to go next. Whenever it meets anything rare, the handlers take over for the rest of the block. */
#if STENCILS
extern handler hole_next, hole_taken, hole_rare;
#define NARROW(hole) ({ u64 n; __asm__("movl $" #hole ", %k0" : "=r"(n)); n; })
#define WIDE(hole) ({ u64 n; __asm__("movabsq $" #hole ", %0" : "=r"(n)); n; })
#define DISTANCE(hole) ({ extern u64 hole[]; (u64)hole; }) /* becomes a displacement */
#define FIELD(index, bits) (bits <= 32 ? NARROW(hole_field_##index) : WIDE(hole_field_##index))
#define CELL(index) (DISTANCE(hole_cell_##index) / 8)
#define JUMP(hole) { u64 *unset; CALL(hole, unset); } /* leaves op's register free */
#define WORDS ((u64 *)WIDE(hole_words))
#define NEXT(size) JUMP(hole_next)
#define JUMP_TO(offset, address) goto taken;
#define GO_ON(offset) JUMP(hole_next)
#define HAND_OVER() goto rare;
/* Standing last, these become conditional jumps, and the way to hole_next can fall through. */
#define SIDE_EXITS taken: JUMP(hole_taken) rare: JUMP(hole_rare)
#define ALLOWS(...) 0
#else
#define FIELD(index, bits) op[1 + index]
#define CELL(index) op[1 + index]
#define WORDS op
#define NEXT(size) CALL((handler *)op[size], op + size);
#define EXITS(offset) ((struct exits *)(op + offset))
#define JUMP_TO(offset, address) FOLLOW(EXITS(offset)->taken, address)
#define GO_ON(offset) FOLLOW(EXITS(offset)->onward, EXITS(offset)->onward_address)
#define HAND_OVER() { m->stopped = op; m->handed_over = 1; return budget; }
#define SIDE_EXITS
#define ALLOWS allows
#endif

/* `cells` points at cell CELL_BIAS, around which lie those in most use. Hosts forward a store to a
   load faster if both have one size. */
#define WHOLE(cell) (cells - CELL_BIAS)[(u64)cell]
#define LOW_HALF(cell) ((unsigned *)&WHOLE(cell))[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__]
#define CONTENT(bits, cell) __builtin_choose_expr(bits <= 32, LOW_HALF(cell), WHOLE(cell))

/* The C compiler calls these two for a division of 65 to 128 bits. */
typedef unsigned __int128 u128;
u128 __udivti3(u128 rest, u128 divisor) {
  u128 quotient = 0;
  for (int bit = 127; bit >= 0; bit--)
    if (rest >> bit >= divisor) rest -= divisor << bit, quotient |= (u128)1 << bit;
  return quotient;
}
u128 __umodti3(u128 dividend, u128 divisor) {
  return dividend - __udivti3(dividend, divisor) * divisor;
}

/*--- Memory ------------------------------------------------------------------------------------*/

#define ACCESSES(bits, type, swap) \
  typedef type __attribute__((aligned(1), may_alias)) unaligned##bits; \
  INLINE type load##bits(u8 *at) { \
    return SWAPS_BYTES ? swap(*(unaligned##bits *)at) : *(unaligned##bits *)at; } \
  INLINE void store##bits(u8 *at, type value) { \
    *(unaligned##bits *)at = SWAPS_BYTES ? swap(value) : value; }
ACCESSES(8, u8, )
ACCESSES(16, unsigned short, __builtin_bswap16)
ACCESSES(32, unsigned, __builtin_bswap32)
ACCESSES(64, u64, __builtin_bswap64)

/* A granule of memory has a byte of rights: whether any access that starts in it is allowed. They
   start clear and are found out on first use. Python clears those that no longer hold. */
enum { MAY_READ = 1, MAY_WRITE = 2, WIDEST_ACCESS = 8, PAGE_SIZE = 4096 };

static _Bool is_plain(struct machine *m, int right, u64 address, u64 size) {
  for (struct range *range = right == MAY_READ ? m->readable : m->writable; range->high; range++)
    if (range->low <= address && address < range->high && size <= range->high - address) {
      u64 is_watched = 0;
      if (right == MAY_WRITE) {
        for (; size >= 8; size -= 8) is_watched |= load64(m->watched + address + size - 8);
        while (size--) is_watched |= m->watched[address + size];
      }
      return !is_watched;
    }
  return 0;
}

static _Bool grant(struct machine *m, int right, u64 offset, u64 span) {
  offset -= offset % span;
  if (!is_plain(m, right, m->first_address + offset, span + WIDEST_ACCESS - 1)) return 0;
  for (u64 n = 0; n < span; n += GRANULE_SIZE) GRANULES[(offset + n) / GRANULE_SIZE] |= right;
  return 1;
}

static __attribute__((noinline, cold, preserve_most)) _Bool
allows(struct machine *m, int right, u64 address, u64 size) {
  u64 offset = address - m->first_address, granule = offset / GRANULE_SIZE, was_tried = right << 2;
  if (granule < m->granules && !(GRANULES[granule] & was_tried)) {
    if (grant(m, right, offset, PAGE_SIZE) || grant(m, right, offset, GRANULE_SIZE)) return 1;
    GRANULES[granule] |= was_tried;
  }
  return is_plain(m, right, address, size);
}

INLINE _Bool has_right(struct machine *m, int right, u64 address, _Bool is_narrow) {
  u64 granule = (is_narrow ? address : address - m->first_address) / GRANULE_SIZE;
  return (is_narrow || !RARELY(granule >= m->granules)) && GRANULES[granule] & right;
}

#define CHECK(right, address, size) { \
  if (RARELY(!has_right(m, right, address, sizeof(address) <= 4)) && \
      !ALLOWS(m, right, address, size)) HAND_OVER() }

static inline void empty_queue(struct queued *item, struct queued *end, u64 *cells, u8 *memory) {
  for (; item < end; item++) switch (item->size) {
    case 0: WHOLE(item->place) = (WHOLE(item->place) & item->kept) | item->value; break;
    case 1: store8(memory + item->place, item->value); break;
    case 2: store16(memory + item->place, item->value); break;
    case 4: store32(memory + item->place, item->value); break;
    case 8: store64(memory + item->place, item->value); break;
  }
}

/*--- From block to block -----------------------------------------------------------------------*/

INLINE void count(struct machine *m, struct block *block) {
  block->count++;
  u64 stalled = 0;
  for (int n = 0; n < SET_WORDS; n++) {
    stalled |= m->loaded[n] & block->uses[n];
    m->loaded[n] = block->loads[n];
  }
  if (stalled) block->stalls++, m->extra_cycles += m->stall_cycles;
  if (COUNTS_CYCLES) m->extra_cycles += block->extra_cycles;
}

#define ENTER(block) { budget -= block->length; count(m, block); CALL(block->start, block->words); }

/* Go to m->pc, and remember its block in m->link. Leave if there is none, or it is too long. */
#define FIND_BLOCK() { \
  struct block *block = TABLE[m->pc % TABLE_SIZE]; \
  while (block && block->address != m->pc) block = block->next; \
  if (m->link) *m->link = block; \
  if (block && budget >= block->length) ENTER(block) \
  m->stopped = op; \
  return budget; }
#define SEARCH(address, place) { m->pc = address; m->link = place; CALL(m->search, WORDS); }

/* To an address that may differ each time. */
#define GO_TO(to) { \
  struct block *block = TABLE[(u64)to % TABLE_SIZE]; \
  if (RARELY(!block || block->address != to || budget < block->length)) SEARCH(to, 0) \
  ENTER(block) }

/* To an address that is always the same. */
#define FOLLOW(link, to) { \
  struct block *block = link; \
  if (RARELY(!block || budget < block->length)) SEARCH(to, &link) \
  ENTER(block) }

/* A jump's last word counts how often it was taken, if that costs anything. */
#define TAKEN(size) { if (COUNTS_TAKEN) WORDS[size - 1]++, m->extra_cycles += m->taken_cycles; }

/* An instruction that reads these is the last of its block. */
#define STEPS() (m->last_step - budget - 1)
#define CYCLES(own) (STEPS() + m->extra_cycles - own)

/* What starts a stitched block, for those that jump straight to it. */
#define ARRIVE() { \
  _Bool is_spent; \
  __asm__("subq $hole_length, %0" : "+r"(budget), "=@ccl"(is_spent)); \
  if (RARELY(is_spent)) HAND_OVER() \
  count(m, (struct block *)((u8 *)m + DISTANCE(hole_block))); \
  JUMP(hole_next) }
