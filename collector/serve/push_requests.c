#include "serve/push_requests.h"

#include <string.h>

#include "base/memory.h"
#include "formats/gzip.h"
#include "formats/protobuf.h"

/* Pyroscope's limits. Of its 2 MB, some is left for the request's labels. */
enum { MAX_SAMPLES = 16000, MAX_PLAIN_BYTES = 1950000, MAX_FRAMES = 1000 };

enum { REQUEST_SERIES = 1, SERIES_LABEL = 1, SERIES_SAMPLE = 2, SAMPLE_PROFILE = 1 };
enum { LABEL_NAME = 1, LABEL_VALUE = 2 };

static const struct kind {
    const char *name;
    enum type_id type;
} kinds[] = {{"process_cpu", TYPE_CPU}, {"wall", TYPE_WALL}, {"memory", TYPE_ALLOC}};

/* What goes in one request. */
struct parcel {
    uint32_t labels;
    struct pprof_rows traced;
    struct pprof_rows untraced;
    bool has_lost_labels;
};

struct packer {
    const struct profile *profile;
    struct query query;
    struct pprof_options options;
    struct push_labeller labeller;
    ARRAY(struct parcel) parcels;
    struct map parcel_index;
};

static struct parcel *parcel_for(struct packer *packer, uint32_t labels,
                                 const struct pprof_rows *model)
{
    uint32_t *index = map_at(&packer->parcel_index, labels, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)packer->parcels.count;
        array_push(&packer->parcels, (struct parcel){.labels = labels,
                                                     .traced = pprof_rows_like(model),
                                                     .untraced = pprof_rows_like(model)});
    }
    return &packer->parcels.items[*index];
}

static void sort_into_parcels(struct packer *packer, const struct pprof_rows *rows)
{
    struct push_labelling *by_thread =
        memory_zeroed(packer->profile->threads.count, sizeof *by_thread);
    for (size_t i = 0; i < rows->list.count; i++) {
        struct pprof_row row = rows->list.items[i];
        struct push_labelling *labelling = &by_thread[row.thread];
        if (!labelling->request)
            *labelling = push_labeller_label(&packer->labeller, row.thread);
        struct parcel *parcel = parcel_for(packer, labelling->request, rows);
        parcel->has_lost_labels |= labelling->has_lost_labels;
        row.labels = labelling->traced;
        pprof_rows_add(&parcel->traced, row.labels, row.stack, &row);
        row.labels = labelling->sample;
        pprof_rows_add(&parcel->untraced, row.labels, row.stack, &row);
    }
    free(by_thread);
}

static bool fits(struct text *plain, const struct packer *packer, const struct pprof_rows *rows)
{
    if (rows->list.count > MAX_SAMPLES)
        return false;
    text_truncate(plain, 0);
    pprof_encode_rows(plain, packer->profile, &packer->query, rows, &packer->options);
    return plain->length <= MAX_PLAIN_BYTES;
}

/* A profile is coarsened and not split: the server would average the parts of a live heap. False
 * if it lost detail. */
static bool encode_to_fit(struct text *plain, const struct packer *packer,
                          const struct parcel *parcel)
{
    if (fits(plain, packer, &parcel->traced))
        return true;
    size_t count = parcel->untraced.list.count;
    if (count < parcel->traced.list.count && fits(plain, packer, &parcel->untraced))
        return false;
    count = count > MAX_SAMPLES ? MAX_SAMPLES : count;
    for (bool is_done = false; !is_done; count = count * 2 / 3) {
        struct pprof_rows fewer =
            pprof_rows_coarsen(&parcel->untraced, &packer->profile->code, count);
        is_done = fits(plain, packer, &fewer) || count == 1;
        pprof_rows_free(&fewer);
    }
    return false;
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const struct pprof_label *)left)->key,
                  ((const struct pprof_label *)right)->key);
}

static struct text wrap(struct pprof_labels *labels, struct text *packed)
{
    struct text series = {0};
    struct text part = {0};
    array_sort(&labels->list, compare_labels);
    for (size_t i = 0; i < labels->list.count; i++) {
        const struct pprof_label *label = &labels->list.items[i];
        protobuf_add_bytes(&part, LABEL_NAME, label->key, strlen(label->key));
        protobuf_add_bytes(&part, LABEL_VALUE, label->value, strlen(label->value));
        protobuf_move(&series, SERIES_LABEL, &part);
    }
    protobuf_move(&part, SAMPLE_PROFILE, packed);
    protobuf_move(&series, SERIES_SAMPLE, &part);
    struct text body = {0};
    protobuf_move(&body, REQUEST_SERIES, &series);
    text_free(&part);
    text_free(&series);
    return body;
}

static bool add_request(struct push_requests *requests, struct packer *packer,
                        const struct parcel *parcel, struct error *error)
{
    struct text plain = {0};
    struct text packed = {0};
    requests->coarsened_count += !encode_to_fit(&plain, packer, parcel);
    requests->unlabelled_count += parcel->has_lost_labels;
    bool ok = gzip_add(&packed, &plain, error);
    if (ok) {
        struct text body = wrap(&packer->labeller.sets.items[parcel->labels], &packed);
        array_push(&requests->list,
                   (struct push_request){.body = body, .from_us = packer->profile->start_unix_us});
    }
    text_free(&packed);
    text_free(&plain);
    return ok;
}

static bool add_kind(struct push_requests *requests, const struct profile *profile,
                     const struct kind *kind, struct push_budget *budget, struct error *error)
{
    struct packer packer = {.profile = profile,
                            .query = {.type = kind->type},
                            .options = pprof_options_for(&kind->type),
                            .labeller = {.profile = profile, .kind = kind->name, .budget = budget}};
    packer.options.is_snapshot = false;
    packer.options.max_depth = MAX_FRAMES;
    struct groundwork groundwork = groundwork_for_one_type(profile, &packer.query);
    struct pprof_rows rows = pprof_gather(profile, &packer.query, &groundwork, &packer.options);
    groundwork_free(&groundwork);
    sort_into_parcels(&packer, &rows);
    pprof_rows_free(&rows);

    packer.options.label_sets = packer.labeller.sets.items;
    bool ok = true;
    for (size_t i = 0; i < packer.parcels.count; i++) {
        struct parcel *parcel = &packer.parcels.items[i];
        ok = ok && add_request(requests, &packer, parcel, error);
        pprof_rows_free(&parcel->traced);
        pprof_rows_free(&parcel->untraced);
    }
    array_free(&packer.parcels);
    map_free(&packer.parcel_index);
    push_labeller_free(&packer.labeller);
    return ok;
}

bool push_requests_add(struct push_requests *requests, const struct profile *profile,
                       struct push_budget *budget, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < LENGTH_OF(kinds); i++)
        ok = add_kind(requests, profile, &kinds[i], budget, error);
    return ok;
}
