// Call 1,024 stored closures of four kinds, over and over.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

static uint64_t seed = 42;
static uint64_t rnd() {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return seed >> 33;
}

using Step = std::function<uint64_t(uint64_t)>;

static Step make(uint64_t choice, uint64_t k) {
    if (choice == 0) return [k](uint64_t x) { return x + k; };
    if (choice == 1) return [k](uint64_t x) { return x ^ k; };
    if (choice == 2) return [k](uint64_t x) { return x * 3 + k; };
    return [calls = uint64_t{0}](uint64_t x) mutable { return x + ++calls; };
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const long n = std::atol(argv[1]);
    std::vector<Step> steps;
    for (int i = 0; i < 1024; i++) {
        const uint64_t choice = rnd() % 4;
        steps.push_back(make(choice, rnd()));
    }
    uint64_t value = 0;
    for (long i = 0; i < n; i++) {
        for (const Step& step : steps) value = step(value);
    }
    std::printf("closure %" PRIu64 "\n", value);
}
