/* A target's own account of what it did, which a test sets beside the profile.
 * At exit it prints one "SITE QUANTITY VALUE" line for each sum. Any thread may add to it.
 * It never allocates, so it adds nothing to a heap profile. */
#ifndef PROF_TESTS_TRUTH_H
#define PROF_TESTS_TRUTH_H

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "target.h"

enum { TRUTH_MAX_SUMS = 256, TRUTH_MAX_LINE_BYTES = 256 };

static struct truth_sum {
    const char *site;
    const char *quantity;
    int64_t value;
} truth_sums[TRUTH_MAX_SUMS];
static pthread_mutex_t truth_lock = PTHREAD_MUTEX_INITIALIZER;

/* Both names must last until exit. */
FRAME void truth_add(const char *site, const char *quantity, int64_t value)
{
    pthread_mutex_lock(&truth_lock);
    struct truth_sum *sum = truth_sums;
    while (sum->site && (strcmp(sum->site, site) != 0 || strcmp(sum->quantity, quantity) != 0))
        sum++;
    CHECK(sum < &truth_sums[TRUTH_MAX_SUMS - 1]);
    sum->site = site;
    sum->quantity = quantity;
    sum->value += value;
    pthread_mutex_unlock(&truth_lock);
}

__attribute__((destructor)) static void truth_print(void)
{
    for (const struct truth_sum *sum = truth_sums; sum->site; sum++) {
        char line[TRUTH_MAX_LINE_BYTES];
        int length = snprintf(line, sizeof line, "%s %s %" PRId64 "\n", sum->site, sum->quantity,
                              sum->value);
        CHECK(write(STDOUT_FILENO, line, (size_t)length) == length);
    }
}

/* Calls the function, and adds the CPU time that it took to its name. */
#define MEASURE_CPU(function, ...)                                                                 \
    do {                                                                                           \
        int64_t before_ns = thread_cpu_ns();                                                       \
        function(__VA_ARGS__);                                                                     \
        truth_add(#function, "cpu_ns", thread_cpu_ns() - before_ns);                               \
    } while (0)

#endif
