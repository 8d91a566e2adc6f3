#include "formats/coverage_json.h"

#include <math.h>

#include "analysis/imported.h"

/* What a damaged file makes too large to be a whole number is unknown. */
static void put_rounded(json_t *object, const char *key, double amount)
{
    const double largest = 0x1p62;
    put_if(object, key, amount < largest, llround(fmin(amount, largest)));
}

static void put_shortfall(json_t *object, const struct shortfall *shortfall, double run_count)
{
    double missing = (shortfall->known + shortfall->estimated) / run_count;
    put_rounded(object, "missing", shortfall->is_unbounded ? INFINITY : missing);
    put(object, "estimated", json_boolean(shortfall->estimated > 0));
}

static void append_part(json_t *array, const struct coverage *coverage, const struct unseen *part,
                        enum type_id type)
{
    struct shortfall shortfall = coverage_shortfall_of(coverage, part, type);
    shortfall.is_unbounded |= part->is_unbounded;
    shortfall.known += part->lacks & 1U << type ? 0 : part->bytes;
    append_warning(array, &part->warning);
    json_t *object = json_array_get(array, json_array_size(array) - 1);
    put_shortfall(object, &shortfall, 1);
    put_if(object, "process_count", part->process_count > 0, (int64_t)part->process_count);
    put_rounded(object, "process_us", part->time_us);
    put_rounded(object, "cpu_us", part->cpu_us);
}

void coverage_json_put(json_t *root, const struct report *report, enum type_id type, uint32_t types)
{
    const struct coverage *coverage = report->findings->coverage;
    if (imported_is_all(report->profile)) {
        put(root, "coverage", json_null());
        return;
    }
    json_t *object = put_object(root, "coverage");
    struct shortfall shortfall = coverage_shortfall(coverage, type);
    put(object, "complete", json_boolean(!coverage_first_lack(coverage, types)));
    put_shortfall(object, &shortfall, 1);
    put_rounded(object, "unsampled", shortfall.unsampled);
    put_number(object, "process_count", (int64_t)coverage->process_count);
    put_rounded(object, "process_us", coverage_process_us(coverage));
    put_rounded(object, "seen_process_us", coverage->seen_us);
    json_t *array = put_array(object, "unseen");
    for (size_t i = 0; i < coverage->parts.count; i++) {
        if (coverage->parts.items[i].lacks & types)
            append_part(array, coverage, &coverage->parts.items[i], type);
    }
}

void coverage_json_put_side(json_t *object, const struct paired_coverage *paired, enum side side)
{
    const struct side_coverage *sums = &paired->sides[side];
    double run_count = (double)paired->pair_count;
    if (!sums->is_partial && sums->process_count == 0) {
        put(object, "coverage", json_null());
        return;
    }
    json_t *described = put_object(object, "coverage");
    put(described, "complete", json_boolean(!sums->is_partial));
    put_shortfall(described, &sums->shortfall, run_count);
    put_rounded(described, "unsampled", sums->shortfall.unsampled / run_count);
    put_rounded(described, "process_count", sums->process_count / run_count);
    put_rounded(described, "process_us", sums->process_us / run_count);
    put_rounded(described, "seen_process_us", sums->seen_us / run_count);
    put_rounded(described, "elapsed_us", sums->elapsed_us / run_count);
}
