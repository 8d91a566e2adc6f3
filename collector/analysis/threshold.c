#include "analysis/threshold.h"

#include "analysis/fold.h"
#include "analysis/remake.h"
#include "base/units.h"

#include <string.h>

bool threshold_hides(const struct query *query, int64_t weight, int64_t whole)
{
    return (double)weight * PERCENT < query->min_percent * (double)whole;
}

/* The stack without its innermost frames, which may end inside a location. */
static uint32_t shorten(struct code *code, uint32_t stack, size_t lost_frames)
{
    for (; stack && lost_frames; stack = code->stacks.items[stack].parent) {
        struct location location = code->locations.items[code->stacks.items[stack].location];
        if (location.frame_count > lost_frames) {
            struct frame frames[LOCATION_MAX_FRAMES];
            size_t kept = location.frame_count - lost_frames;
            memcpy(frames, &code->frames.items[location.first_frame], kept * sizeof *frames);
            return code_stack(code, code->stacks.items[stack].parent,
                              remake_location(code, frames, kept));
        }
        lost_frames -= location.frame_count;
    }
    return stack ? stack : code_labelled_stack(code, 0, LABEL_HIDDEN);
}

/* From a thread and a shown stack to what is left of it. */
static struct map find_cuts(struct profile *profile, const struct query *query,
                            const struct selection *selection)
{
    struct fold *fold = fold_new_from(profile, selection, query->group_by);
    struct map cuts = {0};
    for (size_t i = 0; i < selection->entries.count; i++) {
        const struct selected *entry = &selection->entries.items[i];
        size_t lost_frames = 0;
        for (uint32_t node = fold->entry_nodes[i];
             node &&
             threshold_hides(query, fold->nodes.items[node].total.weight, fold->total.weight);
             node = fold->nodes.items[node].parent)
            lost_frames++;
        if (lost_frames)
            *map_at(&cuts, entry->thread, entry->stack) =
                shorten(&profile->code, entry->stack, lost_frames);
    }
    fold_free(fold);
    return cuts;
}

void threshold_apply(struct profile *profile, const struct query *query,
                     const struct groundwork *groundwork)
{
    struct selection *selection = selection_new_from(profile, query, groundwork);
    profile->shown.cuts = find_cuts(profile, query, selection);
    selection_free(selection);
}
