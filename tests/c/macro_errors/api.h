#include <stdint.h>

struct point { int x, y; };
struct other { int z; };
void draw(struct point *p);

#define BIT(n) (1u << (n))
#define SQUARE(x) ((x) * (x))
#define SWAP(a, b) do { __typeof__(a) held = (a); (a) = (b); (b) = held; } while (0)
#define X_OF(p) ((p)->x)
#define MEMBER(p, name) ((p)->name)
#define REDRAW(p) do { draw(p); } while (0)
#define WAIT(ready) while (!(ready)) {}
#define EACH(i, n) for ((i) = 0; (i) < (n); (i)++)
#define CHECK(x) do { if (!(x)) return; } while (0)
#define POINTER(T) T *
#define SCRATCH(v) (&(struct point){ (v), 0 })
#define ORIGIN { 0, 0 }
#define BUILT __DATE__
#define LOG(format, ...) (format)

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SAME(x) (x)
#define UTF16(text) u##text
