#define KERNEL kernel void
#define CALLED __attribute__((noinline))
#define GLOBAL global
#define SHARED local
#define TRAP barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD(place) atomic_add(place, 1)
#include "stubs.h"
