// A struct that hosts have laid out otherwise, and one list of arguments in two orders.
#define KERNEL extern "C" __attribute__((global)) void

struct Wide {
  long low;
  __int128 value;
};

KERNEL wide(long *out, Wide in) { *out = in.low + (long)in.value; }

KERNEL loose(char a, double *out, char b, double c) { *out = a + b + c; }

KERNEL tight(double *out, double c, char a, char b) { *out = a + b + c; }
