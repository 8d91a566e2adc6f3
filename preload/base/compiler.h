/* What the shim asks of the compiler beyond C11. */
#ifndef PROF_BASE_COMPILER_H
#define PROF_BASE_COMPILER_H

#define PROF_EXPORT __attribute__((visibility("default")))
/* On a declaration of data, spares the hooks' fast paths a load from the offset table. */
#define PROF_HIDDEN __attribute__((visibility("hidden")))
#define PROF_NOINLINE __attribute__((noinline))
#define PROF_FLATTEN __attribute__((flatten))
#define PROF_INLINE static inline __attribute__((always_inline))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

enum { WORD_BYTES = 8, PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64, PATH_BYTES = 4096 };

#define ROUND_UP(value, step) (((value) + (step)-1) / (step) * (step))

#endif
