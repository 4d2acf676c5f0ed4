#define SQUARE(x) ((x) * (x))
#define LIMIT 8

struct precise { char tag; long double value; };
struct hidden;

long double precise_root(long double x);
void takes_pointer(struct precise *p);
static inline int first_of(int n, ...) { return n; }

extern const int version;
