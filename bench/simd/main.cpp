// Three vector kernels: count a byte in text, take a dot product, and raise the contrast of pixels.
// Without AVX2, the plain loop that ends each kernel does all of its work.
#include <algorithm>
#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <vector>
#ifdef __AVX2__
#include <immintrin.h>
#endif

constexpr size_t kTextSize = 16001, kVectorSize = 2003, kPixels = 6005;

static uint64_t seed = 42;
static uint64_t rnd() {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return seed >> 33;
}

static int64_t count_byte(std::span<const uint8_t> text, uint8_t byte) {
    int64_t total = 0;
    size_t at = 0;
#ifdef __AVX2__
    __m256i wanted = _mm256_set1_epi8(char(byte));
    for (; at + 32 <= text.size(); at += 32) {
        __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&text[at]));
        total += std::popcount(uint32_t(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, wanted))));
    }
#endif
    for (; at < text.size(); at++) total += text[at] == byte;
    return total;
}

static float dot(std::span<const float> a, std::span<const float> b) {
    float total = 0;
    size_t at = 0;
#ifdef __AVX2__
    __m256 even = _mm256_setzero_ps(), odd = _mm256_setzero_ps();
    for (; at + 16 <= a.size(); at += 16) {
        even = _mm256_add_ps(even, _mm256_mul_ps(_mm256_loadu_ps(&a[at]), _mm256_loadu_ps(&b[at])));
        odd = _mm256_add_ps(odd, _mm256_mul_ps(_mm256_loadu_ps(&a[at + 8]), _mm256_loadu_ps(&b[at + 8])));
    }
    __m256 eight = _mm256_add_ps(even, odd);
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    total = _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
#endif
    for (; at < a.size(); at++) total += a[at] * b[at];
    return total;
}

static void contrast(std::span<const uint8_t> source, std::span<uint8_t> target, int16_t sixteenths) {
    size_t at = 0;
    int16_t offset = 128 * (16 - sixteenths);  // which keeps the middle grey as it is
#ifdef __AVX2__
    __m256i zero = _mm256_setzero_si256(), offsets = _mm256_set1_epi16(offset), gain = _mm256_set1_epi16(sixteenths);
    auto scale = [&](__m256i wide) { return _mm256_srai_epi16(_mm256_add_epi16(_mm256_mullo_epi16(wide, gain), offsets), 4); };
    for (; at + 32 <= source.size(); at += 32) {
        __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&source[at]));
        __m256i low = scale(_mm256_unpacklo_epi8(bytes, zero)), high = scale(_mm256_unpackhi_epi8(bytes, zero));
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(&target[at]), _mm256_packus_epi16(low, high));
    }
#endif
    for (; at < source.size(); at++) target[at] = uint8_t(std::clamp((source[at] * sixteenths + offset) >> 4, 0, 255));
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    std::vector<uint8_t> text(kTextSize), source(kPixels), target(kPixels);
    std::vector<float> a(kVectorSize), b(kVectorSize);
    for (auto& byte : text) byte = uint8_t(97 + rnd() % 26);
    // Small whole numbers, whose sums are exact in any order.
    for (auto& number : a) number = float(rnd() % 16);
    for (auto& number : b) number = float(rnd() % 16);
    for (auto& pixel : source) pixel = uint8_t(rnd());

    uint64_t total = 0;
    for (int64_t round = atoll(argv[1]); round > 0; round--) {
        total = total * 31 + uint64_t(count_byte(text, uint8_t(97 + rnd() % 26)));
        size_t changed = rnd() % kVectorSize;
        a[changed] = float(rnd() % 16);
        total = total * 31 + uint64_t(dot(a, b));
        contrast(source, target, int16_t(16 + rnd() % 32));
        total = total * 31 + target[rnd() % kPixels];
    }
    printf("simd %" PRIu64 "\n", total);
}
