/* Each "//= NAME: TEXT" says what NAME is on x86_64-linux-gnu; "!" starts a part of an error. */
#pragma once
#include "declarations.h"
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#warning this is only a warning

int add(int a, int);                          //= add: func add(a, ) callable[[int, int], int]
int add(int, int);
void old();                                   //= old: func old() callable[[], None]
int say(const char *__format, ...);           //= say: func say(format) callable[[const char*], int] variadic
int vsay(va_list);                            //= vsay: func vsay() callable[[va_list*], int]
void fill(int n, int rows[n][4], char a[static 3], int f(void)); //= fill: func fill(n, rows, a, f) callable[[int, ([4]int)*, char*, callable[[], int]], None]
void (*handle(int, void (*)(int)))(int);      //= handle: func handle(, ) callable[[int, callable[[int], None]], callable[[int], None]]
void quit(void) __attribute__((cold, noreturn, nothrow)); //= quit: func quit() callable[[], None] noreturn
int seek(long) __asm__("" "seek64");          //= seek: func seek64() callable[[int64], int]
long double precise(void);                    //= precise: !no long double
__attribute__((ms_abi)) int odd(int);         //= odd: !convention ms_abi
static int never(void);                       //= never: !does not define it
static inline int many(int n, ...) { return n; } //= many: macro

extern const char *const names[];             //= names: var names []const char*
extern volatile unsigned ticks;               //= ticks: var ticks uint32
static const short LIMIT = 70000;             //= LIMIT: const int16 4464
static const char *const GREETING = "hi";     //= GREETING: const str "hi"
extern int *locate(void);
#define status (*locate())                    //= status: var status int through locate
#define ticks ticks
#define plus add                              //= plus: func add(a, ) callable[[int, int], int]

enum colour { RED, GREEN __attribute__((deprecated)) = 5, BLUE }; //= BLUE: const int 6
//= colour: type uint32
typedef enum __attribute__((packed)) { LOW = -1, HIGH } level;    //= level: type int8
enum { HUGE = 1ULL << 40, HUGER };            //= HUGER: const uint64 1099511627777
enum small : unsigned char { ONE = 1 };       //= ONE: const uint8 1
typedef int word __attribute__((mode(word))); //= word: type int64
typedef __typeof__(1.0f + 1) real;            //= real: type float
#define byte unsigned char                    //= byte: type uint8

struct stat { int a __attribute__((aligned(16))), b; }; //= struct_stat: type stat size 16, align 16, bits 0 32
int stat(struct stat *);                      //= stat: func stat() callable[[stat*], int]
struct three { char c; int i; } __attribute__((packed, aligned(2), unused)); //= three: type three size 6, align 2, bits 0 8
struct __attribute__((packed)) nine { char a : 4; uint64_t b : 63; }; //= nine: type nine size 9, align 1, bits 0 4
typedef struct { char c; union { int i; struct { short s; }; }; } nested; //= nested: type nested size 8, align 4, bits 0 32
typedef long long loose __attribute__((aligned(4)));
struct lowered { int a; loose b; };           //= lowered: type lowered size 12, align 4, bits 0 32
struct mixed { char c; long double d; };      //= mixed: type mixed size 32, align 16, bits 0 128
void take(struct mixed);                      //= take: !holds a long double
struct hidden *open_hidden(void);             //= hidden: type hidden opaque
struct vague { int a[UNKNOWN]; };             //= vague: !UNKNOWN is not a value
struct vague *find(void);                     //= find: func find() callable[[], void*]
typedef union { int *i; char *c; } either __attribute__((transparent_union));
void accept(either);                          //= accept: func accept() callable[[int*], None]
#define PUSH _Pragma("pack(push, first, 2)")
PUSH
#pragma pack(push, 1)
struct one { char c; int i; };                //= one: type one size 5, align 1, bits 0 8
#pragma pack(pop)
struct two { char c; int i; };                //= two: type two size 6, align 2, bits 0 16
#pragma pack(pop, first)
struct four { char c; int i; };               //= four: type four size 8, align 4, bits 0 32

#define CODE(n, t) ((n) << 8 | sizeof(t))
#define REQUEST CODE('A', struct nine)        //= REQUEST: const uint64 16649
#define WRAPPED ((unsigned char)-1)           //= WRAPPED: const uint8 255
#define MIXED (-1 < 0u)                       //= MIXED: const int 0
#define HEX 0xffffffff                        //= HEX: const uint32 4294967295
#define DECIMAL 4294967295                    //= DECIMAL: const int64 4294967295
#define OCTAL 0755                            //= OCTAL: const int 493
#define PASTED UINT64_C(1)                    //= PASTED: const uint64 1
#define LAZY (0 ? 1 / 0 : -7 / 2)             //= LAZY: const int -3
#define WHERE offsetof(nested, s)             //= WHERE: const uint64 4
#define BY_HAND ((size_t)&((struct four *)0)[1].i) //= BY_HAND: const uint64 12
#define THIRD (1.0f / 4 + 0x1p-1)             //= THIRD: const double 0.75
#define ENDLESS (-__builtin_inff())           //= ENDLESS: const float -Inf
#define QUOTE(x) #x
#define QUOTED(x) QUOTE(x)
#define PATH a/b c
#define TEXT "v" QUOTED(PATH) "\x41" "1\n\0é" //= TEXT: const str "va/b cA1\n\x00é"
#define LAST(first, rest...) rest
#define SECOND(first, ...) LAST(first, __VA_ARGS__)
#define ALL(...) __VA_ARGS__
#define CHOSEN ALL(SECOND(1, 2))              //= CHOSEN: const int 2
#define FAILED ((void *)-1)                   //= FAILED: const void* 18446744073709551615
#define IGNORE ((void (*)(int))1)             //= IGNORE: const callable[[int], None] 1
#define EMPTY                                 //= EMPTY: !no value
#define RANDOM add(1, 2)                      //= RANDOM: macro
#define BROKEN (1 +                           //= BROKEN: !whole expression
#define NOTHING (1 / 0)                       //= NOTHING: !divides by zero
#define WIDE L"x"                             //= WIDE: macro
#define HERE __LINE__                         //= HERE: macro
#define SQUARE(x) ((x) * (x))                 //= SQUARE: macro
#define CLEARED(x) ((x) & ~1)                 //= CLEARED: macro
#if 0
#error this isn't read
and nor's this /* it's a comment */
#endif
#define APOSTROPHE '\'' /* it's */            //= APOSTROPHE: const int 39
#define POSSESSIVE "it's"                     //= POSSESSIVE: const str "it's"
#define ZEROS {0, 0}                          //= ZEROS: macro
#define TELL(x) say(#x, add(x, 1))            //= TELL: macro
//= linux: nothing
//= missing: nothing
//= FROM_FLAG: const int 42
