// The version, and the inline namespace that keeps code for different instruction sets apart.
// Every other header includes this one before anything else.

// Outside the guard, because <windows.h> may define these between two of lode's headers.
#undef min
#undef max

#ifndef LODE_CORE_CONFIG_HPP
#define LODE_CORE_CONFIG_HPP

#define LODE_VERSION "0.1.0"

#if __cplusplus < 202302L
#error "lode needs C++23: compile with -std=c++23, on GCC 16 or Clang 22 or later"
#endif

#if defined(__AVX512VNNI__) && defined(__AVX512VBMI2__)
#define LODE_VECTOR_SET avx512vbmi2
#elif defined(__AVX512VNNI__)
#define LODE_VECTOR_SET avx512vnni
#elif defined(__AVX512BW__)
#define LODE_VECTOR_SET avx512bw
#elif defined(__AVX512F__)
#define LODE_VECTOR_SET avx512f
#elif defined(__AVXVNNI__)
#define LODE_VECTOR_SET avxvnni
#elif defined(__AVX2__)
#define LODE_VECTOR_SET avx2
#elif defined(__AVX__)
#define LODE_VECTOR_SET avx
#elif defined(__SSE4_2__)
#define LODE_VECTOR_SET sse4_2
#elif defined(__SSE4_1__)
#define LODE_VECTOR_SET sse4_1
#elif defined(__SSSE3__)
#define LODE_VECTOR_SET ssse3
#elif defined(__SSE3__)
#define LODE_VECTOR_SET sse3
#elif defined(__SSE2__)
#define LODE_VECTOR_SET sse2
#elif defined(__aarch64__)
#define LODE_VECTOR_SET neon
#else
#error "lode needs x86-64 or AArch64"
#endif

#define LODE_JOIN_TOKENS(a, b) a##b
#define LODE_JOIN(a, b) LODE_JOIN_TOKENS(a, b)
#define LODE_QUOTE_TOKENS(tokens) #tokens
#define LODE_QUOTE(tokens) LODE_QUOTE_TOKENS(tokens)

#if defined(__FMA__) && defined(__BMI2__)
#define LODE_ISA LODE_JOIN(LODE_VECTOR_SET, _fma_bmi2)
#elif defined(__FMA__)
#define LODE_ISA LODE_JOIN(LODE_VECTOR_SET, _fma)
#elif defined(__BMI2__)
#define LODE_ISA LODE_JOIN(LODE_VECTOR_SET, _bmi2)
#else
#define LODE_ISA LODE_JOIN(LODE_VECTOR_SET, _only)
#endif

// On x86, GCC otherwise joins up again the chains of steps that a function has interleaved.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__)
#define LODE_SCHEDULE [[gnu::optimize("schedule-insns", "sched-pressure")]]
#else
#define LODE_SCHEDULE
#endif

// Register tiles must be unrolled at -O2 too, where GCC would leave them in memory.
#define LODE_UNROLL _Pragma("GCC unroll 16")

#endif
