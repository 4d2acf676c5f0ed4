#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct mixed { float x, y; int32_t n; };
struct large { int64_t values[5]; };
struct __attribute__((packed)) skewed { uint8_t tag; double value; };
union word { float real; uint32_t bits; };
struct pair { int32_t first; double second; };
struct ints { int32_t *data; ptrdiff_t length; };
struct shape { int32_t tag, w, h; };
/* gcc passes this in a register, and clang on the stack. */
struct __attribute__((packed)) odd { uint16_t value; uint8_t tag; };
struct odds { struct odd items[2]; };
struct counter { int32_t count; };

struct mixed mixed_turned(struct mixed m) { return (struct mixed){m.y, m.x, -m.n}; }
struct large large_doubled(struct large l) { for (int i = 0; i < 5; i++) l.values[i] *= 2; return l; }
struct skewed skewed_next(struct skewed s) { return (struct skewed){s.tag + 1, s.value / 2}; }
union word word_negated(union word w) { w.bits ^= 1u << 31; return w; }
struct pair pair_summed(struct ints s) { return (struct pair){(int32_t)s.length, s.data[0] + s.data[s.length - 1]}; }
int32_t shape_area(struct shape s) { return s.tag == 1 ? s.w * s.h : -1; }
void counter_add(struct counter *c, const int32_t amounts[2]) { c->count += amounts[0] + amounts[1]; }
int32_t odds_summed(struct odds o) { return o.items[0].value + o.items[1].value; }
int8_t narrowed(int8_t a, uint16_t b, _Bool c) { return (int8_t)(a + b + c); }

/* More arguments than there are registers. */
double crowded(int a, int b, int c, int d, int e, struct pair f, struct mixed g, struct pair h, float i) {
    return a + b + c + d + e + f.first * f.second + g.x * g.y * g.n + h.first * h.second + i;
}

void show(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    for (; *kinds; kinds++) {
        if (*kinds == 'i') printf("%d ", va_arg(list, int));
        if (*kinds == 'l') printf("%lld ", va_arg(list, long long));
        if (*kinds == 'd') printf("%g ", va_arg(list, double));
        if (*kinds == 'm') printf("%g ", va_arg(list, struct mixed).y);
        if (*kinds == 'L') printf("%d ", (int)va_arg(list, struct large).values[4]);
        if (*kinds == 'w') printf("%g ", va_arg(list, union word).real);
        if (*kinds == 's') printf("%s ", va_arg(list, const char *));
    }
    va_end(list);
    puts("shown");
}

struct large from_viper(struct mixed, int8_t);
extern int32_t calls;

void call_back(struct mixed (*step)(struct mixed, struct skewed)) {
    struct large l = from_viper(step((struct mixed){1, 2, 3}, (struct skewed){4, 0.5}), -2);
    printf("%lld %lld after %d\n", (long long)l.values[0], (long long)l.values[4], (int)calls);
}
