/* What C compilers call even without a C library. All of it is weak, so a program may bring its own. */
#define WEAK __attribute__((weak))

typedef __SIZE_TYPE__ size;
/* Volatile keeps the optimizer from turning these loops back into calls of themselves. */
typedef volatile unsigned char byte;

static void *move(void *to, const void *from, size n) {
    byte *d = to;
    const byte *s = from;
    if (d < s)
        while (n--) *d++ = *s++;
    else
        while (n--) d[n] = s[n];
    return to;
}

WEAK void *memmove(void *to, const void *from, size n) { return move(to, from, n); }
WEAK void *memcpy(void *to, const void *from, size n) { return move(to, from, n); }

WEAK void *memset(void *to, int value, size n) {
    for (byte *d = to; n--;) *d++ = (unsigned char)value;
    return to;
}

WEAK int memcmp(const void *left, const void *right, size n) {
    for (const byte *a = left, *b = right; n--; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

#if defined __ARM_EABI__ && defined __clang__
#define ALIGNED(n)                                                                           \
    WEAK void __aeabi_memcpy##n(void *d, const void *s, size k) { memcpy(d, s, k); }         \
    WEAK void __aeabi_memmove##n(void *d, const void *s, size k) { memmove(d, s, k); }       \
    WEAK void __aeabi_memset##n(void *d, size k, int value) { memset(d, value, k); }         \
    WEAK void __aeabi_memclr##n(void *d, size k) { memset(d, 0, k); }
ALIGNED()
ALIGNED(4)
ALIGNED(8)

/* The Arm ABI returns a quotient and a remainder in r0 to r3, which is how a vector of two is returned. */
typedef unsigned long long u64;
typedef u64 pair __attribute__((vector_size(16)));

WEAK pair __aeabi_uldivmod(u64 n, u64 d) {
    u64 r = 0;
    for (int i = 0; i < 64; i++) {
        u64 carry = r >> 63;
        r = r << 1 | n >> 63;
        n <<= 1;
        if (carry || r >= d) r -= d, n |= 1;
    }
    return (pair){n, r};
}

WEAK pair __aeabi_ldivmod(long long n, long long d) {
    pair p = __aeabi_uldivmod(n < 0 ? -(u64)n : (u64)n, d < 0 ? -(u64)d : (u64)d);
    return (pair){(n < 0) != (d < 0) ? -p[0] : p[0], n < 0 ? -p[1] : p[1]};
}
#endif
