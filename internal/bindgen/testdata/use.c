#include "sample.h"
#include "sample.h"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int32_t triple(int32_t n) { return 3 * n; }

int main(void) {
    Point a = {1, 2}, b = {3, 6};
    assert(middle(a, b).y == 4);
    assert(strcmp(tail("viper"), "iper") == 0);
    assert(twice(triple, 2) == 18);
    int32_t values[] = {1, 2, 3};
    slice_int numbers = {values, 3};
    assert(total(numbers) == 6);
    assert(nodes()->next->mode == Mode_APPEND);
    assert(delete_(1, 2, 3) == 123);
    assert(counter()->count == 42);
    assert(Wide_LEAST == INT64_MIN);

    Shape s;
    s.tag = Shape_Kind_Rect, s.slot1.Rect_w = 2, s.slot2.Rect_h = 5;
    assert(area(s) == 10);

    Packet *p = (Packet *)calloc(1, sizeof *p + 2);
    Packet_set_version(p, 4), Packet_set_words(p, 5), Packet_set_ports(p, 1, 443), p->rest[1] = 7;
    assert(describe(p) == 45450 && *(uint8_t *)p == 0x45);
    free(p);
    puts("ok");
}
