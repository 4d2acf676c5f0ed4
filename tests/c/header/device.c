#include "device.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct device { const char *name; };

int open_devices;
const short primes[4] = {2, 3, 5, 7};

struct device *device_open(const char *name) {
    if (!*name) return NO_DEVICE;
    struct device *d = malloc(sizeof *d);
    d->name = name;
    open_devices++;
    return d;
}

const char *device_describe(const struct device *d, bool fully) { return fully ? VENDOR : d->name; }
void device_close(struct device *d) { free(d), open_devices--; }

struct port port_raised(struct port p, int by) { p.level += by, p.serial--; return p; }
int status_changed(const status *s) { return s->on_change(s->state + s->high + (int)s->units[1].amount); }

struct message *message_new(const char *text) {
    struct message *m = malloc(sizeof *m + strlen(text) + 1);
    m->length = strlen(strcpy(m->text, text));
    return m;
}

void message_free(struct message *m) { free(m); }

long sum_of(int count, ...) {
    va_list list;
    va_start(list, count);
    long sum = 0;
    while (count--) sum += va_arg(list, int);
    va_end(list);
    return sum;
}
