#include "profile/wait.h"

#include "base/array.h"

const char *wait_object_noun(enum wire_object_kind kind)
{
    static const char *const nouns[] = {"", "file", "pipe", "socket", "terminal"};
    return kind < LENGTH_OF(nouns) ? nouns[kind] : "";
}
