// Sum the scaled changes in a list, with the loop written by hand.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <vector>

static uint64_t seed = 42;
static uint64_t rnd() {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return seed >> 33;
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const uint64_t n = std::atol(argv[1]);
    std::vector<uint64_t> samples;
    for (int i = 0; i < 1024; i++) samples.push_back(rnd() % 64);

    uint64_t total = 0;
    for (uint64_t round = 0; round < n; round++) {
        uint64_t previous = 0;
        for (uint64_t sample : samples) {
            if (sample != previous) total = total * 31 + (sample ^ previous) * round;
            previous = sample;
        }
    }
    std::printf("generator %" PRIu64 "\n", total);
}
