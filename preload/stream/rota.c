#include "stream/rota.h"

enum { THREADS_PER_TURN = 128, MAX_TURNS = 16 };

static struct thread *restless;
static struct thread *last_turn;

void rota_reset(void)
{
    restless = NULL;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->is_restless = false;
}

void rota_add(struct thread *thread)
{
    if (thread->is_restless)
        return;
    thread->is_restless = true;
    thread->next_restless = restless;
    restless = thread;
}

static struct thread *after(const struct thread *thread)
{
    return thread && thread->next ? thread->next : threads_first();
}

void rota_run(uint32_t thread_count, uint32_t record_count, bool (*visit)(struct thread *thread))
{
    struct thread *due = restless;
    restless = NULL;
    while (due) {
        struct thread *thread = due;
        due = thread->next_restless;
        thread->is_restless = false;
        if (visit(thread))
            rota_add(thread);
    }

    uint32_t turns = LESSER(thread_count / THREADS_PER_TURN + 1, MAX_TURNS);
    for (uint32_t left = (record_count + turns - 1) / turns; left > 0; left--) {
        last_turn = after(last_turn);
        /* These misses overlap the visit's system call. */
        const struct thread *coming = after(last_turn);
        __builtin_prefetch(coming);
        __builtin_prefetch(&coming->watch);
        __builtin_prefetch(&coming->is_restless);
        if (!last_turn->is_restless && visit(last_turn))
            rota_add(last_turn);
    }
}
