#include "cli/filters.h"

#include "analysis/groups.h"
#include "analysis/restack.h"
#include "formats/frame_map.h"
#include "ingest/pipeline.h"

/* How much longer a filter may make the stacks, as by demangling. */
enum { MAX_GROWTH = 16, SPARE_BYTES = 1 << 20 };

static bool map_frames(struct profile *profile, const struct query *query, bool all_types,
                       struct error *error)
{
    struct frame_map *map = frame_map_new(profile, query, all_types);
    const struct text *input = frame_map_input(map);
    struct text output = {0};
    bool ok =
        !input->length || (pipeline_run(query->map_frames, input,
                                        input->length * MAX_GROWTH + SPARE_BYTES, &output, error) &&
                           frame_map_apply(map, &output, error));
    text_free(&output);
    frame_map_free(map);
    return ok;
}

bool filters_apply(struct profile *profile, const struct query *query, enum arrangement arrangement,
                   struct error *error)
{
    bool all_types =
        arrangement == ARRANGE_PAGE || (arrangement == ARRANGE_TABLES && !query->has_type);
    return groups_check(profile, query, error) && restack_apply(profile, query, error) &&
           (!query->map_frames || map_frames(profile, query, all_types, error));
}
