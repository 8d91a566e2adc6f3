#include "formats/leaks_json.h"

#include <math.h>

#include "base/memory.h"
#include "formats/coverage_json.h"
#include "formats/json_parts.h"

static void put_growth(json_t *object, const struct judgement *judgement, int64_t period_us)
{
    bool is_known = period_us >= GROWTH_MIN_PERIOD_US;
    put_number(object, "period_us", period_us);
    put_if(object, "growth_bytes_per_s", is_known, llround(judgement->rate));
    put_if(object, "growth_error", is_known, llround(ceil(sqrt(judgement->rate_variance))));
    put(object, "has_trend", json_boolean(judgement->has_trend));
}

static void put_stack(json_t *object, const struct code *code, uint32_t stack)
{
    json_t *names = put_array(object, "stack");
    for (; stack; stack = code->stacks.items[stack].parent) {
        const struct location *location = code_innermost(code, stack);
        for (size_t i = location->frame_count; i--;) {
            uint32_t function = code->frames.items[location->first_frame + i].function;
            json_array_append_new(
                names, memory_checked(json_string(code->functions.items[function].name)));
        }
    }
}

static void append_site(json_t *array, const struct report *report, const struct leak_site *site)
{
    const struct profile *profile = report->profile;
    const struct type_findings *types = report->findings->types;
    double unseen_bytes = site->is_mapped ? 0 : types[TYPE_LIVE].sites.unseen_variance;
    double unseen_blocks = site->is_mapped ? 0 : types[TYPE_LIVE_COUNT].sites.unseen_variance;
    const struct judgement *judgement = &site->judgement;
    int64_t bytes = site->place.cost.weight;
    bool is_lost = judgement->verdict == VERDICT_LOST;
    json_t *object = append_object(array);
    put_string(object, "verdict", verdict_names[judgement->verdict]);
    put_string(object, "reason", judgement->reason);
    put_site(object, &profile->code, &site->place);
    put_number(object, "bytes", bytes);
    put_error(object, "bytes_error", hypot(site->place.error, sqrt(unseen_bytes)));
    put_number(object, "blocks", llround(site->blocks));
    put_error(object, "blocks_error", sqrt(site->blocks_variance + unseen_blocks));
    put_number(object, "samples", site->place.cost.samples);
    put_if(object, "direct_bytes", is_lost, bytes - site->indirect_bytes);
    put_if(object, "indirect_bytes", is_lost, site->indirect_bytes);
    put_growth(object, judgement, site->period_us);
    put_number(object, "oldest_age_us", site->oldest_us);
    put_number(object, "median_age_us", site->median_us);
    put_if(object, "watch_us", judgement->verdict == VERDICT_UNSURE, judgement->watch_us);
    put_string(object, "holder", site->holder);
    put(object, "mapped", json_boolean(site->is_mapped));
    put_number(object, "pid", profile->processes.items[site->process].pid);
    put_number(object, "process_count", site->process_count);
    put_stack(object, &profile->code, site->stack);
}

static void put_scan(json_t *process, const struct profile *profile, const struct scan *scan)
{
    static const char *const methods[] = {[WIRE_SCAN_FROM_ROOTS] = "roots",
                                          [WIRE_SCAN_OF_SAMPLES] = "samples",
                                          [WIRE_SCAN_THROUGH_CHUNKS] = "chunks"};
    if (!scan->is_done) {
        put(process, "scan", json_null());
        return;
    }
    json_t *object = put_object(process, "scan");
    put_string(object, "method", methods[scan->method]);
    put(object, "at_exit", json_boolean(scan->is_at_exit));
    put_number(object, "time_us", scan->end_us - profile->start_us);
    put_number(object, "duration_us", scan->duration_us);
    put_number(object, "running_threads", scan->running_threads);
    put_number(object, "passes", scan->passes);
    put_number(object, "read_bytes", scan->read_bytes);
}

static void append_point(json_t *array, const struct profile *profile,
                         const struct memory_point *point)
{
    bool is_split = point->parts.are_known;
    json_t *object = append_object(array);
    put_number(object, "time_us", point->time_us - profile->start_us);
    put_number(object, "live_bytes", point->live_bytes);
    put_if(object, "resident_bytes", point->resident_bytes, point->resident_bytes);
    put_if(object, "allocator_held_bytes", is_split, point->parts.held_bytes);
    put_if(object, "mapped_bytes", is_split, point->parts.mapped_bytes);
    put_if(object, "profiler_bytes", is_split, point->parts.shim_bytes);
}

static void append_judged_process(json_t *array, const struct profile *profile,
                                  const struct leak_process *judged)
{
    static const char *const swellings[] = {[SWELLING_NONE] = NULL,
                                            [SWELLING_IN_ALLOCATOR] = "fragmentation",
                                            [SWELLING_ELSEWHERE] = "outside-heap"};
    const struct process *process = &profile->processes.items[judged->process];
    const struct period *period = &judged->period;
    json_t *object = append_process(array, profile, process);
    put_number(object, "uptime_us", period->end_us - period->program_start_us);
    put_number(object, "live_bytes", judged->points[GROWTH_SEGMENTS].live_bytes);
    put(object, "exact", json_boolean(judged->is_exact));
    put_growth(object, &judged->judgement, period->end_us - period->start_us);
    put_string(object, "resident_growth", swellings[judged->swelling]);
    put_scan(object, profile, &process->scan);
    json_t *points = put_array(object, "memory");
    for (size_t i = 0; i < GROWTH_POINTS; i++)
        append_point(points, profile, &judged->points[i]);
}

void leaks_json_put_totals(json_t *root, const struct leaks *leaks)
{
    json_t *totals = put_object(root, "totals");
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        json_t *object = put_object(totals, verdict_names[verdict]);
        put_number(object, "sites", (int64_t)leaks_count(leaks, verdict));
        put_number(object, "bytes", leaks_bytes(leaks, verdict));
    }
}

static void put_hidden(json_t *root, const char *key, const struct hidden_blocks *hidden)
{
    json_t *object = put_object(root, key);
    put_number(object, "bytes", hidden->bytes);
    put_number(object, "blocks", llround(hidden->blocks));
}

static void put_short_lived(json_t *root, const struct report *report)
{
    const struct sites *sites = &report->findings->types[TYPE_SHORT_LIVED].sites;
    json_t *array = put_array(root, "short_lived");
    for (size_t i = 0; i < report_limited(report, sites->top.count); i++) {
        json_t *object = append_object(array);
        put_site(object, &report->profile->code, &sites->top.items[i]);
        put_number(object, "bytes", sites->top.items[i].cost.weight);
    }
}

static void put_passed_over(json_t *root, const struct leaks *leaks)
{
    json_t *array = put_array(root, "passed_over");
    for (size_t i = 0; i < leaks->passed_over.count; i++) {
        json_t *object = append_object(array);
        put_string(object, "name", leaks->passed_over.items[i].name);
        put_number(object, "process_count", leaks->passed_over.items[i].process_count);
    }
}

void leaks_json_write(FILE *out, const struct report *report, const struct leaks *leaks)
{
    json_t *root = json_document_new();
    put_string(root, "command", report->findings->command);
    put_string(root, "ending", report->findings->ending);
    put(root, "scanned",
        json_boolean(!coverage_first_lack(report->findings->coverage, 1U << TYPE_LOST)));
    json_t *warnings = put_array(root, "warnings");
    const struct warning *warning;
    for (size_t next = 0; (warning = findings_next_leak_warning(report->findings, &next));)
        append_warning(warnings, warning);
    coverage_json_put(root, report, TYPE_LIVE, ON_VERDICTS);
    leaks_json_put_totals(root, leaks);
    put_hidden(root, "suppressed", &leaks->suppressed);
    put_hidden(root, "built_in_suppressed", &leaks->built_in);
    put_hidden(root, "runtime_suppressed", &leaks->of_runtimes);
    put(root, "native_only", json_boolean(report->query->is_native_only));
    put_passed_over(root, leaks);
    json_t *sites = put_array(root, "sites");
    for (size_t i = 0; i < report_limited(report, leaks->sites.count); i++)
        append_site(sites, report, &leaks->sites.items[i]);
    put_short_lived(root, report);
    json_t *processes = put_array(root, "processes");
    for (size_t i = 0; i < report_limited(report, leaks->processes.count); i++)
        append_judged_process(processes, report->profile, &leaks->processes.items[i]);
    json_document_finish(root, out);
}
