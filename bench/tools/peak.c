// Runs a command without its output, and prints its peak resident memory in kilobytes.
// A child inherits its parent's peak, so the parent must be this small.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
    if (argc < 2) return 2;
    if (fork() == 0) {
        if (freopen("/dev/null", "w", stdout)) execvp(argv[1], argv + 1);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0 || status != 0) return 1;
#ifdef __APPLE__
    usage.ru_maxrss /= 1024;
#endif
    printf("%ld\n", usage.ru_maxrss);
}
