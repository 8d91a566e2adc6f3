#include "cli/serve_problems.h"

#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/names.h"
#include "cli/terminal.h"

enum { QUIET_US = 60 * SECOND_US, MOST_SAID = 32 };

void serve_say_problem(const struct error *problem)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t said[MOST_SAID];
    static size_t said_count;
    static int64_t forget_us;

    pthread_mutex_lock(&lock);
    if (clock_now_us() >= forget_us) {
        forget_us = clock_now_us() + QUIET_US;
        said_count = 0;
    }
    uint64_t hash = hash_bytes(problem->cause, strlen(problem->cause));
    bool is_new = said_count < MOST_SAID;
    for (size_t i = 0; i < said_count; i++)
        is_new &= said[i] != hash;
    if (is_new) {
        said[said_count++] = hash;
        terminal_fail(problem, 0);
    }
    if (is_new && said_count == MOST_SAID)
        terminal_say("prof: further problems in this minute are not shown");
    pthread_mutex_unlock(&lock);
}
