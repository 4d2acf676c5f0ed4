#define _GNU_SOURCE
#include <alloca.h>
#include <setjmp.h>
#include <string.h>

extern jmp_buf top;
#define TRY(env) (setjmp(env) == 0)
#define AT_TOP setjmp(top)
#define TEXT(n) ((char *)alloca(n))
#define SPARE (*(int *)alloca(sizeof(int)))
#define FRAME() __builtin_frame_address(0)
#define CALLER(n) __builtin_return_address(n)
