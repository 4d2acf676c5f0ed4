/* What the library in bindgen_test.go would be if it were written in C. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct { double x, y; } Point;
typedef struct { int32_t *data; ptrdiff_t len; } Numbers;
typedef struct Node { struct Node *next; const char *label; uint8_t mode; } Node;
typedef struct { int32_t tag; union { double radius; int32_t w; } first; int32_t h; } Shape;
typedef struct __attribute__((packed, scalar_storage_order("big-endian"))) {
    uint8_t version : 4, words : 4;
    uint16_t ports[2];
    uint8_t rest[];
} Packet;
typedef struct { uint32_t type, home; int64_t count; } Counter;
typedef struct __attribute__((aligned(64))) { int32_t n; } Line;

Point middle(Point a, Point b) { return (Point){(a.x + b.x) / 2, (a.y + b.y) / 2}; }
const char *tail(const char *text) { return text + 1; }
int32_t twice(int32_t (*f)(int32_t), int32_t n) { return f ? f(f(n)) : -1; }
double area(Shape s) { return s.tag == 0 ? 3 * s.first.radius * s.first.radius : s.first.w * s.h; }
int32_t delete(int32_t class, int32_t type, int32_t lambda) { return 100 * class + 10 * type + lambda; }
int32_t describe(Packet *p) { return 10000 * p->version + 1000 * p->words + p->ports[1] + p->rest[1]; }
_Bool is_aligned(Line *line) { return (uintptr_t)line % 64 == 0; }

int32_t total(Numbers numbers) {
    int32_t sum = 0;
    while (numbers.len--) sum += *numbers.data++;
    return sum;
}

Node *nodes(void) {
    static Node last = {NULL, "last", 8}, first = {&last, "first", 0};
    return &first;
}

Counter *counter(void) {
    static Counter the = {.count = 41};
    the.count++;
    return &the;
}
