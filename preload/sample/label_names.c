#include "sample/label_names.h"

#include <stdatomic.h>
#include <string.h>

#include "base/arena.h"
#include "base/compiler.h"
#include "base/drops.h"
#include "base/hash.h"

/* The last names are kept for spans, keys and "[other]", so that values cannot crowd them out. */
enum {
    SLOT_BITS = 15,
    MAX_VALUE_ID = LABEL_MAX_NAMES * 3 / 4,
    MAX_KEYS = 256,
    UTF8_TAIL_MASK = 0xc0,
    UTF8_TAIL = 0x80
};

struct table {
    _Atomic uint32_t count;
    _Atomic uint16_t slots[1 << SLOT_BITS];
    struct label_name names[LABEL_MAX_NAMES];
};

static const char other[] = "[other]";
static struct table *_Atomic shared_table;

static PROF_NOINLINE struct table *make_table(void)
{
    struct table *none = NULL;
    atomic_compare_exchange_strong(&shared_table, &none, arena_allocate(sizeof *none));
    return atomic_load(&shared_table);
}

static uint64_t hash_text(uint32_t owner, const char *text, size_t length)
{
    uint64_t hash = owner;
    uint64_t word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << __CHAR_BIT__ | (uint8_t)text[i];
        return hash_mix(hash_mix(0, hash), word);
    }
    for (size_t offset = 0; offset < length; offset += sizeof word) {
        memcpy(&word, text + LESSER(offset, length - sizeof word), sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash;
}

static bool has_room(const struct table *table, uint32_t owner, const char *text)
{
    uint32_t next_id = LABEL_FIRST_ID + atomic_load(&table->count);
    if (text == other)
        return next_id < LABEL_MAX_NAMES;
    return next_id < (owner < LABEL_FIRST_ID ? LABEL_MAX_NAMES - 2 * MAX_KEYS : MAX_VALUE_ID) &&
           atomic_load(&table->names[owner].owned_count) <
               (owner == LABEL_OF_KEYS ? MAX_KEYS : LABEL_MAX_OF_OWNER);
}

static PROF_NOINLINE uint16_t add(struct table *table, uint32_t owner, const char *text,
                                  size_t length)
{
    uint32_t id = has_room(table, owner, text) ? LABEL_FIRST_ID + atomic_fetch_add(&table->count, 1)
                                               : LABEL_MAX_NAMES;
    if (id >= LABEL_MAX_NAMES)
        return 0;
    atomic_fetch_add(&table->names[owner].owned_count, 1);
    table->names[id].owner = owner;
    table->names[id].length = (uint32_t)length;
    memcpy(table->names[id].text, text, length);
    return (uint16_t)id;
}

/* There are twice as many slots as names, so the search ends. */
static uint32_t find_or_add(struct table *table, uint32_t owner, const char *text, size_t length)
{
    uint16_t added = 0;
    for (uint64_t index = hash_index(hash_text(owner, text, length), SLOT_BITS);; index++) {
        _Atomic uint16_t *slot = &table->slots[index % LENGTH_OF(table->slots)];
        uint16_t id = atomic_load_explicit(slot, memory_order_acquire);
        if (unlikely(!id)) {
            added = added ? added : add(table, owner, text, length);
            if (!added || atomic_compare_exchange_strong(slot, &id, added))
                return added;
        }
        const struct label_name *name = &table->names[id];
        if (name->owner == owner && name->length == length && memcmp(name->text, text, length) == 0)
            return id;
    }
}

uint32_t label_names_intern(uint32_t owner, const char *text)
{
    struct table *table = atomic_load_explicit(&shared_table, memory_order_acquire);
    if (unlikely(!table) && !(table = make_table()))
        return 0;
    size_t length = strnlen(text, LABEL_TEXT_BYTES);
    bool is_cut = length == LABEL_TEXT_BYTES;
    if (unlikely(is_cut)) {
        do
            length--;
        while (length && ((uint8_t)text[length] & UTF8_TAIL_MASK) == UTF8_TAIL);
    }
    uint32_t id = find_or_add(table, owner, text, length);
    if (unlikely(is_cut || !id))
        drops_add(WIRE_DROP_LABELS, 1);
    return likely(id) ? id : find_or_add(table, owner, other, sizeof other - 1);
}

const struct label_name *label_names_get(uint32_t id)
{
    return &atomic_load(&shared_table)->names[id];
}
