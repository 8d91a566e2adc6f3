#include "base/names.h"

#include <string.h>

#include "base/memory.h"

uint64_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = length;
    for (size_t offset = 0; offset < length; offset += sizeof(uint64_t)) {
        uint64_t word = 0;
        size_t left = length - offset;
        memcpy(&word, bytes + offset, left < sizeof word ? left : sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash;
}

const char *names_raw(struct names *names, const char *bytes, size_t length)
{
    length = strnlen(bytes, length);
    uint64_t hash = hash_bytes(bytes, length);
    for (uint32_t collisions = 0;; collisions++) {
        uint32_t *index = map_at(&names->by_hash, hash, collisions);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)names->strings.count;
            array_push(&names->strings, memory_copy_start(bytes, length));
        }
        const char *known = names->strings.items[*index];
        if (strncmp(known, bytes, length) == 0 && known[length] == '\0')
            return known;
    }
}

const char *names_clean(struct names *names, const char *bytes, size_t length)
{
    text_truncate(&names->scratch, 0);
    text_add_clean(&names->scratch, bytes, length);
    return names_raw(names, text_string(&names->scratch), names->scratch.length);
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < names->strings.count; i++)
        free(names->strings.items[i]);
    array_free(&names->strings);
    map_free(&names->by_hash);
    text_free(&names->scratch);
}
