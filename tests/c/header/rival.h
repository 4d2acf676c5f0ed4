/* This header and device.h cannot be in one C file, though they share a record. */
#include "unit.h"

static inline struct unit scale(struct unit u) { u.amount *= 10; return u; }
