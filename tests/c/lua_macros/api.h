#include <lua5.4/lauxlib.h>
