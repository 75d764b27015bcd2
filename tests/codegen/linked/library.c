_Thread_local int general = 10;
static _Thread_local int local = 20;
__attribute__((tls_model("initial-exec"))) _Thread_local int initial = 30;
int replaced[4] = {1, 1, 1, 1};
static int own[4] = {5, 6, 7, 8};
int *const pointers[] = {&own[1], &replaced[2]};

int hook(void) { return 1; }
int (*hook_address(void))(void) { return hook; }

int step(int how) {
  switch (how) {
  case 0: return ++general;
  case 1: return local += 2;
  case 2: return initial += 3;
  case 3: return replaced[3] + own[3]++;
  case 4: return hook() + *pointers[own[3] & 1];
  case 5: return general + local + initial;
  default: return -1;
  }
}
