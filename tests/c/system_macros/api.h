#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <sys/select.h>
#include <sys/wait.h>

struct job { int id; TAILQ_ENTRY(job) link; };
TAILQ_HEAD(jobs, job);
