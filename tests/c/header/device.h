#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "unit.h"

#define PORTS (1 << 2)
#define TABLE_SIZE (PORTS * sizeof(struct port))
#define VENDOR "ac" "me"
#define GAIN 2.5
#define ALL_BITS 0xFFFFFFFFFFFFFFFFull
#define NO_DEVICE ((struct device *)0)
#define port_number uint16_t
#define device_name(d) device_describe((d), false)

enum state { OFF, IDLE = 4, BUSY, BROKEN = -1 };

struct __attribute__((packed)) port {
    uint8_t kind : 3;
    int32_t level : 20;
    uint64_t serial : 63;
};

typedef struct {
    enum state state;
    union {
        struct { uint16_t low, high; };
        uint32_t word;
    };
    struct unit units[2];
    int (*on_change)(int);
} status;

struct message {
    uint32_t length;
    char text[];
};

struct device;
struct device *device_open(const char *name);
const char *device_describe(const struct device *d, bool fully);
void device_close(struct device *d);

struct port port_raised(struct port p, int by);
int status_changed(const status *s);
struct message *message_new(const char *text);
void message_free(struct message *m);
long sum_of(int count, ...);

extern int open_devices;
extern const short primes[4];

static int tickets = TICKETS;
static inline int next_ticket(void) { return ++tickets; }
static inline int last_ticket(void) { return tickets; }
static inline int scale(int n) { return 2 * n; }
