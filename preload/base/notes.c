#include "base/notes.h"

#include <stdatomic.h>
#include <stddef.h>

static const char *_Atomic details[WIRE_NOTES];

void notes_add(enum wire_note note, const char *detail)
{
    atomic_store(&details[note], detail ? detail : "");
}

void notes_remove(enum wire_note note)
{
    atomic_store(&details[note], NULL);
}

const char *notes_detail(enum wire_note note)
{
    return atomic_load(&details[note]);
}
