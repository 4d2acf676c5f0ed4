#include <alloca.h>
#include <setjmp.h>

#define SCRATCH(n) (alloca((n)))
#define CHECKPOINT(env) _setjmp(env)

/* Only its attribute says that this returns twice. */
int save(jmp_buf env) __asm__("_setjmp") __attribute__((returns_twice));
