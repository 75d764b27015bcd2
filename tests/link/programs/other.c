__thread int counter = 100, zeros[50];
int shared = 5, merged[2];
static __thread int calls;
static const int plugin __attribute__((section("plugins"), used)) = 12;
void note(int);

__attribute__((constructor(101))) static void first(void) { note(1); }
int chosen(void) { return 2; }
int *address_of_shared(void) { return &shared; }
int bump(int n) { return counter += n + calls++; }
double mix(float a, long long b, double c) { return a * (b / (merged[0] + 2)) + c; }

int pressure(int (*f)(int)) {
  int a = f(1), b = f(a), c = f(2), d = f(3), e = f(4), g = f(5);
  return f(0) + a * b - c * d + e * g;
}
