// Types whose DWARF is unusual, for a host's compiler. The assertions give the offsets that the tests expect.
namespace app {
struct Odd {
  static int shared;
  char *const fixed;
  int (*row)[3];
  void (*callback)(int, float);
  union { int whole; float real; };
  unsigned low : 3, high : 11;
  short grid[2][3];
  const char *names[2];
};
static_assert(__builtin_offsetof(Odd, whole) == 24 && __builtin_offsetof(Odd, grid) == 30, "");
static_assert(__builtin_offsetof(Odd, names) == 48 && sizeof(Odd) == 64, "");
}

extern "C" int take(app::Odd odd) { return odd.whole; }
