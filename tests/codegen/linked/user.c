#include <pthread.h>
#include <stdio.h>

extern _Thread_local int general;
extern int missing(void) __attribute__((weak));
_Thread_local int mine = 40;
int replaced[4] = {100, 200, 300, 400};
int step(int how), (*hook_address(void))(void);

int hook(void) { return 1000; }

static void *work(void *unused) {
  for (int how = 0; how < 6; how++) printf("%d ", step(how));
  printf("%d %d\n", general++, mine++);
  return unused;
}

int main(void) {
  pthread_t thread;
  work(0);
  pthread_create(&thread, 0, work, 0);
  pthread_join(thread, 0);
  work(0);
  printf("%d %d\n", missing == 0, hook_address() == hook);
}
