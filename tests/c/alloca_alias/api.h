#define reserve __builtin_alloca
