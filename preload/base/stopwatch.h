/* A sum of stretches of time, in nanoseconds. One thread starts and stops it, and any may read it.
 * All of it is in one word, so a reader never sees half of a change. All zeroes is a stopped one.
 */
#ifndef PROF_BASE_STOPWATCH_H
#define PROF_BASE_STOPWATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Twice the sum. While it runs, twice the sum less the time of its start, plus 1. */
struct stopwatch {
    _Atomic int64_t word;
};

static inline void stopwatch_start(struct stopwatch *watch, uint64_t now_ns)
{
    int64_t word = atomic_load_explicit(&watch->word, memory_order_relaxed);
    atomic_store_explicit(&watch->word, word - 2 * (int64_t)now_ns + 1, memory_order_release);
}

static inline void stopwatch_stop(struct stopwatch *watch, uint64_t now_ns)
{
    int64_t word = atomic_load_explicit(&watch->word, memory_order_relaxed);
    atomic_store_explicit(&watch->word, word + 2 * (int64_t)now_ns - 1, memory_order_release);
}

struct stopwatch_reading {
    int64_t total_ns;
    bool is_running;
};

static inline struct stopwatch_reading stopwatch_read(const struct stopwatch *watch,
                                                      uint64_t now_ns)
{
    int64_t word = atomic_load_explicit(&watch->word, memory_order_acquire);
    bool is_running = word % 2 != 0;
    return (struct stopwatch_reading){is_running ? (word - 1) / 2 + (int64_t)now_ns : word / 2,
                                      is_running};
}

#endif
