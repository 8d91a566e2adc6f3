#include "sample/children.h"

#include <string.h>

#include "base/compiler.h"
#include "base/drops.h"
#include "base/peek.h"
#include "base/ring.h"

/* A child that takes the shim gives its arguments in full by itself. */
enum { RING_BYTES = 128 << 10, TEXT_BYTES = 512 };

static struct ring events;
static _Atomic bool is_watched;

bool children_init(void)
{
    return ring_init(&events, RING_BYTES);
}

void children_after_fork(void)
{
    ring_reset(&events);
}

void children_set_watched(bool watched)
{
    atomic_store(&is_watched, watched);
}

bool children_are_watched(void)
{
    return atomic_load(&is_watched);
}

/* A bad pointer must get EFAULT from the real call, and no fault here. */
static void add_word(struct child_event *event, const char *word)
{
    char *end = event->text + event->text_bytes;
    peek_text(end, (uintptr_t)word, TEXT_BYTES - event->text_bytes);
    event->text_bytes += strlen(end) + 1;
}

void children_add(const struct child_event *event, const char *path, char *const *arguments)
{
    if (!children_are_watched())
        return;
    struct child_event *room = ring_reserve(&events, sizeof *event + (path ? TEXT_BYTES : 0));
    if (!room) {
        drops_add(WIRE_DROP_CHILDREN, 1);
        return;
    }
    *room = *event;
    if (path) {
        const char *words[CHILDREN_MAX_WORDS] = {0};
        peek_some(words, (uintptr_t)arguments, sizeof words);
        add_word(room, path);
        for (size_t i = 0; i < CHILDREN_MAX_WORDS && words[i] && room->text_bytes < TEXT_BYTES; i++)
            add_word(room, words[i]);
    }
    ring_commit(room);
}

const struct child_event *children_peek(void)
{
    return ring_peek(&events);
}

void children_pop(void)
{
    ring_pop(&events);
}
