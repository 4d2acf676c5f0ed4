/* examples/cortex_m/ticks.vp, with its board.vp and ring.vp, as one would write it in C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct uart {
    uint32_t data;
    struct { uint32_t transmit_full : 1, receive_full : 1; } state;
    struct { uint32_t transmit : 1, receive : 1; } control;
    uint32_t interrupts, divider;
};

struct systick { uint32_t control, reload, current; };

#define UART ((volatile struct uart *)0x40004000)
#define SYSTICK ((volatile struct systick *)0xE000E010)
#define CLOCK 25000000
#define CAPACITY 8

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern void (*init_start[])(void), (*init_end[])(void);

static void start(void) {
    for (ptrdiff_t i = 0; i < data_end - data_start; i++) data_start[i] = data_image[i];
    for (ptrdiff_t i = 0; i < bss_end - bss_start; i++) bss_start[i] = 0;
    UART->divider = CLOCK / 115200;
    UART->control.transmit = 1;
    for (ptrdiff_t i = 0; i < init_end - init_start; i++) init_start[i]();
}

static void start_ticks(uint32_t per_second) {
    SYSTICK->reload = CLOCK / per_second - 1;
    SYSTICK->current = 0;
    SYSTICK->control = 7;
}

static void restart(void) {
    *(volatile uint32_t *)0xE000ED0C = 0x05FA0004;
    for (;;) __asm__ volatile("wfi");
}

static void write_text(const char *text) {
    for (; *text; text++) {
        while (UART->state.transmit_full) {}
        UART->data = (uint8_t)*text;
    }
}

static void write_number(uint32_t n) {
    char digits[11], *first = &digits[10];
    *first = 0;
    do *--first = (char)('0' + n % 10);
    while (n /= 10);
    write_text(first);
}

static struct { volatile uint32_t items[CAPACITY], put_count, taken_count; } samples;
static uint32_t next_sample = 1;

static bool put(uint32_t item) {
    uint32_t count = samples.put_count;
    if (count - samples.taken_count == CAPACITY) return false;
    samples.items[count % CAPACITY] = item;
    samples.put_count = count + 1;
    return true;
}

static uint32_t take(void) {
    while (samples.put_count == samples.taken_count) __asm__ volatile("wfi");
    uint32_t count = samples.taken_count;
    uint32_t item = samples.items[count % CAPACITY];
    samples.taken_count = count + 1;
    return item;
}

static void on_tick(void) {
    if (put(next_sample * next_sample)) next_sample++;
}

void reset(void) {
    start();
    start_ticks(1000);
    uint32_t total = 0;
    for (int i = 0; i < 20; i++) total += take();
    write_text("20 samples add up to ");
    write_number(total);
    write_text("\n");
    restart();
}

static void fault(void) {
    write_text("the processor faulted\n");
    restart();
}

__attribute__((section(".vectors"), used)) static void (*const vectors[15])(void) = {reset, fault, fault, [14] = on_tick};
