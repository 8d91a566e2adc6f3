/* Makes one slice out of other files, and puts it in the store. */
#include "base/memory.h"
#include "store/blend.h"
#include "store/upkeep.h"

static void inherit(struct store_head *head, struct totals *totals, const struct store_head *part)
{
    for (size_t i = 0; i < part->sources.list.count; i++) {
        if (part->sources.list.items[i].level != STORE_JOURNAL)
            array_push(&head->sources.list, part->sources.list.items[i]);
    }
    for (size_t i = 0; i < part->totals.count; i++) {
        struct cursor in = cursor_over(part->totals.items[i].bytes, part->totals.items[i].length);
        totals_read(totals, &in, NULL);
    }
}

void upkeep_discard(struct upkeep *upkeep, const struct store_file *file)
{
    if (store_file_remove(upkeep->settings->folder, file) && file->level != STORE_JOURNAL)
        store_index_remove(&upkeep->index, file->id);
}

static bool add_source(struct upkeep *upkeep, struct blend *blend, struct store_head *head,
                       struct totals *totals, const struct store_file *file, struct error *error)
{
    const char *folder = upkeep->settings->folder;
    bool is_journal = file->level == STORE_JOURNAL;
    struct store_head part = {0};
    enum store_outcome outcome =
        is_journal ? STORE_READ : store_head_read(folder, file, &part, error);
    if (outcome == STORE_READ)
        outcome = blend_add(blend, folder, file, is_journal ? totals : NULL, error);
    if (outcome == STORE_READ) {
        array_push(&head->sources.list, *file);
        inherit(head, totals, &part);
    } else if (outcome != STORE_FAILED) {
        upkeep->settings->report(error);
        upkeep_discard(upkeep, file);
    }
    store_head_free(&part);
    return outcome != STORE_FAILED;
}

static bool publish(struct upkeep *upkeep, struct store_head *head, struct totals *totals,
                    struct profile *profile, struct error *error)
{
    const char *folder = upkeep->settings->folder;
    head->file.start_us = profile->start_us;
    head->file.end_us = profile->end_us;
    store_symbols_resolve(&upkeep->symbols, profile);
    if (!store_slice_write(folder, head, totals, profile, error))
        return false;
    struct store_head written;
    bool ok = store_head_read(folder, &head->file, &written, error) == STORE_READ;
    if (ok)
        store_index_add(&upkeep->index, &written);
    store_head_free(&written);
    ok = ok && store_index_check(&upkeep->index, error);
    if (ok)
        store_symbols_remove_maps(profile);
    else
        store_file_remove(folder, &head->file);
    return ok;
}

bool upkeep_make_slice(struct upkeep *upkeep, const char *service,
                       const struct store_files *sources, struct error *error)
{
    enum store_level level = sources->list.items[0].level + 1;
    struct store_head head = {.file = {.id = store_new_id(), .level = level},
                              .service = memory_copy_string(service)};
    struct totals totals = {.grain_us = store_levels[level].totals_grain_us};
    struct blend blend =
        blend_start(&(struct store_selection){.wants_traces = level == STORE_MINUTE});
    bool ok = true;
    for (size_t i = 0; ok && i < sources->list.count; i++)
        ok = add_source(upkeep, &blend, &head, &totals, &sources->list.items[i], error);
    blend_finish(&blend, store_levels[level].most_entries);
    if (ok && head.sources.list.count)
        ok = publish(upkeep, &head, &totals, blend.profile, error);
    profile_free(blend.profile);
    totals_free(&totals);
    store_head_free(&head);
    return ok;
}
