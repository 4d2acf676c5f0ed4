#include <assert.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct point { int x, y; };
struct node { struct node *next; unsigned flags : 3; int value; };
struct settings { char name[8]; unsigned char mode : 3, level : 5; double scale; short limits[3]; };
struct hooks { const char *name; int (*run)(int); };

static int counter;
static inline int next_number(void) { return ++counter; }
static inline int plus_one(int x) { return x + 1; }
static inline int self_named(int x) { return x; }
static inline const char *base_name(const char *path) { const char *end = path + strlen(path); while (end > path && end[-1] != '/' && end[-1] != '\\') end--; return end; }

#define BIT(n) (1u << (n))
#define SQUARE(x) ((x) * (x))
#define LARGER(a, b) ({ __typeof__(a) first = (a); __typeof__(b) second = (b); first > second ? first : second; })
#define LOW_BYTE_UP(x) (((x) & 0xff) << 24 << 8)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KIND(x) _Generic((x), int: "int", double: "double", char *: "text", default: "other")
#define SUCCESSOR(c) ((c) + 1)
#define FIRST_SET(x) __builtin_ctz(x)

#define MODE_Pos 4
#define MODE_Msk (7u << MODE_Pos)
#define FIELD(name, value) (((uint32_t)(value) << name##_Pos) & name##_Msk)
#define LABEL(text) "<" text ">"
#define SHOW(x) printf("%s = %d\n", #x, (int)(x))
#define LOG(format, ...) printf("[%s:%d %s] " format "\n", base_name(__FILE__), __LINE__, __func__, ##__VA_ARGS__)
#define NOTHING(x)
#define self_named(x) self_named((x) + 1)
#define THROUGH_ITSELF(x) ((x) + self_named(x))

#define SWAP(a, b) do { __typeof__(a) held = (a); (a) = (b); (b) = held; } while (0)
#define SET_BITS(reg, mask) ((reg) |= (mask))
#define CLEAR(object) memset(&(object), 0, sizeof(object))
#define DRAIN(n) while ((n) > 0) { (n)--; counter++; }
#define FILL(array, with) for (size_t i = 0; i < COUNT(array); i++) (array)[i] = (with)
#define PUSH(head, item, link) do { (item)->link = (head); (head) = (item); } while (0)
#define VALUE_OF(node) ((node)->value)
#define FLAGS_OF(node) ((node)->flags)
#define ONCE() ({ static int calls; ++calls; })
#define MAKE(T, value) ((T)(value))
#define POINT(a, b) ((struct point){ .x = (a), .y = (b) })
#define NORM(p) ((p).x * (p).x + (p).y * (p).y)
#define MOVE(p, by) ((p)->x += (by))

#define ORIGIN { 0, 0 }
#define DEFAULTS { "normal", .level = 17, 1.5, { -1, 2 } }
#define PRIMES { 2, 3, 5, 7 }
#define HOOKS { "plus", plus_one }
#define AT(a, b) { (a), (b) }

#define NEXT next_number()
#define COUNTER_ADDRESS (&counter)
#define RESET do { counter = 0; } while (0)
#define HERE __LINE__

#define PLUS_ONE(x) plus_one(x)

#include <wchar.h>

#define TOP_BYTE(x) (((x) & 0xff) << 24)
#define ROTATED(x, n) (((x) << (n)) | ((x) >> (32 - (n))))
#define MAJOR 3
#define QUOTED(x) #x
#define HEX(digits) 0x##digits
#define WIDE_LENGTH(text) wcslen(L##text)
#define WORD_AT(bytes, i) ((bytes)[i] << 8 | (bytes)[(i) + 1])
#define BELOW(node, n) ((node)->flags - (n))
#define COMPARE(a, b, how) ((a) how (b))
#define AFTER_RESET(x) (counter = 0, (x))

#include <stdarg.h>

static inline int report(const char *format, ...) {
    va_list rest;
    va_start(rest, format);
    int count = vprintf(format, rest);
    va_end(rest);
    return count;
}
