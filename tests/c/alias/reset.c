int on_reset(void) { return 3; }

int twice(int);
int call_twice(int x) { return twice(x); }
