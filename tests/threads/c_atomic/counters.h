#include <stdatomic.h>

struct counters {
    atomic_int hits;
    _Atomic double total;
    _Atomic(unsigned char) bytes[2];
    _Atomic _Bool is_used;
};
