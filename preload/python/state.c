#include "python/state.h"

#include "base/clock.h"

/* A search costs a system call for each state, so one that fails puts the next off. */
enum { MAX_SEARCHED = 8192, PAUSE_US_PER_STATE = 500 };

static struct python_top top_of(struct python_reader *reader, uintptr_t state, uintptr_t pointer)
{
    uintptr_t first = python_reader_word(reader, state, STATE_FRAME);
    if (python_reader_word(reader, state, STATE_THREAD) != pointer)
        return (struct python_top){0};
    if (!python.has_calls)
        return (struct python_top){state, 0, first};
    return (struct python_top){state, first, python_reader_word(reader, first, CALL_FRAME)};
}

/* A thread has a state in each interpreter that it has entered, and a new thread's state first
 * bears its creator's id. Only one of them has a frame. */
static struct python_top search(struct python_reader *reader, uintptr_t pointer, uint64_t *searched)
{
    struct python_top idle = {0};
    for (uintptr_t interpreter =
             python_reader_word(reader, python.symbols.runtime.start, RUNTIME_INTERPRETERS);
         interpreter && ++*searched < MAX_SEARCHED;
         interpreter = python_reader_word(reader, interpreter, INTERPRETER_NEXT)) {
        for (uintptr_t state = python_reader_word(reader, interpreter, INTERPRETER_THREADS);
             state && ++*searched < MAX_SEARCHED;
             state = python_reader_word(reader, state, STATE_NEXT)) {
            struct python_top top = top_of(reader, state, pointer);
            if (top.frame)
                return top;
            idle = top.state ? top : idle;
        }
    }
    return idle;
}

struct python_top python_state_top(struct python_reader *reader, struct python_thread *thread,
                                   uintptr_t pointer)
{
    struct python_top top = top_of(reader, atomic_load(&thread->state), pointer);
    if (likely(top.frame))
        return top;
    uint64_t now_us = clock_now_us();
    if (now_us < atomic_load(&thread->next_search_us))
        return top;
    uint64_t searched = 0;
    top = search(reader, pointer, &searched);
    atomic_store(&thread->state, top.state);
    atomic_store(&thread->next_search_us,
                 top.frame ? 0 : now_us + LESSER(searched * PAUSE_US_PER_STATE, US_PER_SECOND));
    return top;
}
