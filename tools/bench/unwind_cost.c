/* Prints the nanoseconds that one more frame adds to a malloc, and then to an unw_backtrace.
 * With every block recorded, the first is the shim's cost of unwinding and storing a frame. */
#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include "target.h"

enum { SHALLOW = 8, DEEP = 72, CALLS = 2000, TRIES = 50, BLOCK_BYTES = 32 };

typedef void action(void);

FRAME void allocate(void)
{
    void *block = malloc(BLOCK_BYTES);
    USE(block);
    free(block);
}

FRAME void trace(void)
{
    void *frames[2 * DEEP];
    CHECK(unw_backtrace(frames, LENGTH(frames)) > SHALLOW);
}

FRAME int64_t time_at_depth_ns(action *act, int depth)
{
    if (depth > 0) {
        int64_t took_ns = time_at_depth_ns(act, depth - 1);
        USE(took_ns);
        return took_ns;
    }
    int64_t began_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < CALLS; i++)
        act();
    return clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
}

int main(void)
{
    action *const actions[] = {allocate, trace};
    int64_t added_ns[LENGTH(actions)] = {0};
    /* Short turns, so that a noisy machine slows all four timings alike. */
    for (size_t turn = 0; turn < TRIES * LENGTH(actions); turn++) {
        size_t i = turn % LENGTH(actions);
        added_ns[i] += time_at_depth_ns(actions[i], DEEP) - time_at_depth_ns(actions[i], SHALLOW);
    }
    for (size_t i = 0; i < LENGTH(actions); i++)
        printf("%f\n", (double)added_ns[i] / TRIES / CALLS / (DEEP - SHALLOW));
    return 0;
}
