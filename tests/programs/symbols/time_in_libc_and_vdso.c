/* Spends its time in functions that have many aliases, and in code that has no file. */
#include "target.h"

int main(void)
{
    int64_t end_ns = thread_cpu_ns() + 400 * MILLISECOND_NS;
    while (thread_cpu_ns() < end_ns) {
        for (int i = 0; i < 1000; i++) {
            void *block = malloc(2000);
            USE(block);
            free(block);
            USE(clock_ns(CLOCK_MONOTONIC));
        }
    }
    return 0;
}
