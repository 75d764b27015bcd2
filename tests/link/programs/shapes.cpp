// Compiled twice, with and without MAIN, so that both objects hold the same section groups.
#include <stdio.h>

inline int count() {
  static int calls = printf("first\n");
  return ++calls;
}

struct Shape {
  virtual int sides() const = 0;
  virtual ~Shape() { printf("gone %d\n", count()); }
};

template <int n> struct Polygon : Shape {
  __attribute__((noinline)) int sides() const override { return n; }
};

#ifdef MAIN
Shape *make();
Polygon<3> triangle;

int main() {
  Shape *made = make();
  int sum = made->sides() + triangle.sides();
  delete made;
  return sum;
}
#else
Shape *make() { return new Polygon<3>; }
#endif
