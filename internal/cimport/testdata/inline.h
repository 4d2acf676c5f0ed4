typedef struct { int x, y; } pair;
static int calls;
static _Thread_local int local = 7;
static const int primes[] = {2, 3, 5};
static inline pair swap(pair p) { calls++; return (pair){p.y, p.x}; }
static inline const char *pick(const char *const *list, int (*choose)(void)) { return list[choose()]; }
static inline int scale(int n, int by) { return ({ n * by; }); }
#define scale_all(n) scale((n), FACTOR)
#define ORIGIN ((pair){3, 4})
#define SECOND (primes[1])
