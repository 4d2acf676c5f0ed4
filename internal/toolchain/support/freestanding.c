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
#endif

/* Integer arithmetic that a processor lacks. Only clang needs it, since gcc comes with libgcc. Nothing here may use the
   operator that it stands for, nor a loop that the optimizer would recognize as that operator. */
#if defined __clang__ && (defined __ARM_EABI__ || defined __riscv)
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef int i32;
typedef long long i64;

/* Long division, which gives the quotient and stores the remainder. */
#define DIVISION(bits)                                                                 \
    static u##bits divide##bits(u##bits n, u##bits d, u##bits *rest) {                 \
        u##bits quotient = 0;                                                          \
        int steps = 1;                                                                 \
        for (; d < n && (i##bits)d > 0; d <<= 1) steps++;                              \
        for (; steps > 0; steps--, d >>= 1) {                                          \
            quotient <<= 1;                                                            \
            if (n >= d) n -= d, quotient |= 1;                                         \
        }                                                                              \
        *rest = n;                                                                     \
        return quotient;                                                               \
    }                                                                                  \
    static u##bits divide_signed##bits(u##bits n, u##bits d, u##bits *rest) {          \
        int n_negative = (i##bits)n < 0, d_negative = (i##bits)d < 0;                  \
        u##bits quotient = divide##bits(n_negative ? -n : n, d_negative ? -d : d, rest); \
        if (n_negative) *rest = -*rest;                                                \
        return n_negative != d_negative ? -quotient : quotient;                        \
    }
DIVISION(32)
DIVISION(64)

static u64 join(u32 high, u32 low) { return (u64)high << 32 | low; }

#ifdef __riscv
#define QUOTIENT(name, type, divide) WEAK type name(type n, type d) { type rest; return divide(n, d, &rest); }
#define REMAINDER(name, type, divide) WEAK type name(type n, type d) { type rest; divide(n, d, &rest); return rest; }
#define PRODUCT(name, type)                                                            \
    WEAK type name(type a, type b) {                                                   \
        type product = 0;                                                              \
        for (; b; a <<= 1, b >>= 1)                                                    \
            if (b & 1) product += a;                                                   \
        return product;                                                                \
    }
#if __riscv_xlen == 32 || !defined __riscv_div
QUOTIENT(__udivdi3, u64, divide64)
QUOTIENT(__divdi3, u64, divide_signed64)
REMAINDER(__umoddi3, u64, divide64)
REMAINDER(__moddi3, u64, divide_signed64)
#endif
#ifndef __riscv_div
QUOTIENT(__udivsi3, u32, divide32)
QUOTIENT(__divsi3, u32, divide_signed32)
REMAINDER(__umodsi3, u32, divide32)
REMAINDER(__modsi3, u32, divide_signed32)
#endif
#ifndef __riscv_mul
PRODUCT(__mulsi3, u32)
PRODUCT(__muldi3, u64)
#endif
#if !defined __riscv_mul && __riscv_xlen == 64
PRODUCT(__multi3, unsigned __int128) /* the check for overflow needs the whole product */
#endif

#else
/* Arm returns a quotient and a remainder in r0 to r3, as it returns a vector of two when it leaves the FPU out. */
typedef u64 pair __attribute__((vector_size(16)));
#define IN_CORE_REGISTERS __attribute__((pcs("aapcs")))

WEAK IN_CORE_REGISTERS pair __aeabi_uldivmod(u64 n, u64 d) {
    u64 rest, quotient = divide64(n, d, &rest);
    return (pair){quotient, rest};
}

WEAK IN_CORE_REGISTERS pair __aeabi_ldivmod(u64 n, u64 d) {
    u64 rest, quotient = divide_signed64(n, d, &rest);
    return (pair){quotient, rest};
}

#ifndef __ARM_FEATURE_IDIV
WEAK u64 __aeabi_uidivmod(u32 n, u32 d) {
    u32 rest, quotient = divide32(n, d, &rest);
    return join(rest, quotient);
}

WEAK u64 __aeabi_idivmod(u32 n, u32 d) {
    u32 rest, quotient = divide_signed32(n, d, &rest);
    return join(rest, quotient);
}

WEAK u32 __aeabi_uidiv(u32 n, u32 d) { return (u32)__aeabi_uidivmod(n, d); }
WEAK u32 __aeabi_idiv(u32 n, u32 d) { return (u32)__aeabi_idivmod(n, d); }
#endif

#ifndef __thumb2__
/* The processor keeps only 32 bits of a product, so the low words are multiplied by halves. */
WEAK u64 __aeabi_lmul(u64 a, u64 b) {
    u32 a0 = (u16)a, a1 = (u32)a >> 16, b0 = (u16)b, b1 = (u32)b >> 16;
    u32 high = a1 * b1 + (u32)a * (u32)(b >> 32) + (u32)(a >> 32) * (u32)b;
    return join(high, a0 * b0) + ((u64)(a0 * b1) << 16) + ((u64)(a1 * b0) << 16);
}
#endif

/* Arm has its own names for the shifts below. */
#define __ashldi3 __aeabi_llsl
#define __lshrdi3 __aeabi_llsr
#define __ashrdi3 __aeabi_lasr
#endif

/* Any 32-bit processor calls these in code that is optimized for size. */
#if __SIZEOF_POINTER__ == 4
WEAK u64 __ashldi3(u64 x, int n) {
    u32 high = (u32)(x >> 32), low = (u32)x;
    if (n >= 32) return join(low << (n - 32), 0);
    return n ? join(high << n | low >> (32 - n), low << n) : x;
}

WEAK u64 __lshrdi3(u64 x, int n) {
    u32 high = (u32)(x >> 32), low = (u32)x;
    if (n >= 32) return high >> (n - 32);
    return n ? join(high >> n, low >> n | high << (32 - n)) : x;
}

WEAK u64 __ashrdi3(u64 x, int n) { return (i64)x < 0 ? ~__lshrdi3(~x, n) : __lshrdi3(x, n); }
#endif

/* clang counts trailing zeros and ones in line, but may call for leading zeros. */
WEAK int __clzsi2(u32 x) {
    int zeros = 0;
    for (int half = 16; half > 0; half >>= 1)
        if (x >> (32 - half) == 0) zeros += half, x <<= half;
    return zeros + (x == 0);
}

WEAK int __clzdi2(u64 x) { return x >> 32 ? __clzsi2((u32)(x >> 32)) : 32 + __clzsi2((u32)x); }
#endif

/* Atomics that a bare processor lacks, for which not even libgcc has anything. They mask interrupts, so they need
   privilege: on RISC-V, machine mode. Other cores are kept out only where there is an instruction for a lock. */
#if __ARM_ARCH_PROFILE == 'M'
#define HAS_CRITICAL_SECTIONS
static size enter(void) {
    size mask;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(mask) : : "memory");
    return mask;
}

static void leave(size mask) { __asm__ volatile("msr primask, %0" : : "r"(mask) : "memory"); }

#elif defined __riscv && !defined __unix__
#define HAS_CRITICAL_SECTIONS
enum { INTERRUPTS_ENABLED = 8 };
static int lock;

/* These are csrrc and csrrs on mstatus, in a form that needs no extension to be named. */
static size enter(void) {
    size status;
    __asm__ volatile(".insn i SYSTEM, 3, %0, %1, 0x300" : "=r"(status) : "r"(INTERRUPTS_ENABLED) : "memory");
#ifdef __riscv_atomic
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_SEQ_CST)) {}
#endif
    return status & INTERRUPTS_ENABLED;
}

static void leave(size enabled) {
#ifdef __riscv_atomic
    __atomic_store_n(&lock, 0, __ATOMIC_SEQ_CST);
#endif
    __asm__ volatile(".insn i SYSTEM, 2, zero, %0, 0x300" : : "r"(enabled) : "memory");
}
#endif

#ifdef HAS_CRITICAL_SECTIONS
/* Compilers keep these names for built-ins, so each function gets its own through a label. Orders are ignored. */
#define ATOMIC(result, name, n, parameters)                                            \
    WEAK result name##n parameters __asm__("__atomic_" #name "_" #n);                  \
    result name##n parameters

#define UPDATE(name, n, type, changed)                                                 \
    ATOMIC(type, name, n, (volatile type *p, type value, int order)) {                 \
        size saved = enter();                                                          \
        type old = *p;                                                                 \
        *p = changed;                                                                  \
        leave(saved);                                                                  \
        return old;                                                                    \
    }

#define ATOMICS(n, type)                                                               \
    ATOMIC(type, load, n, (volatile type *p, int order)) {                             \
        size saved = enter();                                                          \
        type value = *p;                                                               \
        leave(saved);                                                                  \
        return value;                                                                  \
    }                                                                                  \
    ATOMIC(void, store, n, (volatile type *p, type value, int order)) {                \
        size saved = enter();                                                          \
        *p = value;                                                                    \
        leave(saved);                                                                  \
    }                                                                                  \
    ATOMIC(_Bool, compare_exchange, n, (volatile type *p, type *expected, type value, int order, int failure)) { \
        size saved = enter();                                                          \
        type old = *p;                                                                 \
        _Bool matches = old == *expected;                                              \
        if (matches) *p = value;                                                       \
        else *expected = old;                                                          \
        leave(saved);                                                                  \
        return matches;                                                                \
    }                                                                                  \
    UPDATE(exchange, n, type, value)                                                   \
    UPDATE(fetch_add, n, type, old + value)                                            \
    UPDATE(fetch_sub, n, type, old - value)                                            \
    UPDATE(fetch_and, n, type, old & value)                                            \
    UPDATE(fetch_or, n, type, old | value)                                             \
    UPDATE(fetch_xor, n, type, old ^ value)

#if __GCC_ATOMIC_SHORT_LOCK_FREE < 2
ATOMICS(1, unsigned char)
ATOMICS(2, unsigned short)
#endif
#if __GCC_ATOMIC_INT_LOCK_FREE < 2
ATOMICS(4, unsigned)
#endif
#if __GCC_ATOMIC_LLONG_LOCK_FREE < 2
ATOMICS(8, unsigned long long)
#endif
#endif
