#include "formats/page_overview.h"

#include <math.h>
#include <string.h>

#include "analysis/imported.h"
#include "base/memory.h"
#include "formats/json_parts.h"
#include "formats/leaks_json.h"

enum { MOST_LEAK_SITES = 10, MOST_SPANS = 3 };

static const struct page_column cost_columns[] = {{"thread", PAGE_DELTA},  {"stack", PAGE_DELTA},
                                                  {"wait", PAGE_PLAIN},    {"weight", PAGE_PLAIN},
                                                  {"samples", PAGE_PLAIN}, {"variance", PAGE_LOG}};

struct page_table *page_costs_table(struct page_pack *pack, enum type_id type)
{
    char *name = memory_format("costs.%s", type_table[type].name);
    struct page_table *table = page_pack_table(pack, name, cost_columns, LENGTH_OF(cost_columns));
    free(name);
    return table;
}

bool page_overview_has_tab(const struct report *report, enum type_id type)
{
    return (!type_table[type].is_optional && imported_holds(report->profile, type)) ||
           type == report->query->type || report->findings->types[type].total.weight;
}

static json_t *describe_run(const struct report *report)
{
    const struct findings *findings = report->findings;
    const struct profile *profile = report->profile;
    char *filter = query_describe(report->query);
    json_t *run = json_pack("{ss ss ss ss sI sI sI}", "command", findings->command, "headline",
                            findings->headline, "filter", filter, "type",
                            type_table[report->query->type].name, "startUnixUs",
                            (json_int_t)profile->start_unix_us, "lengthUs",
                            (json_int_t)(profile->end_us - profile->start_us), "idleThreads",
                            (json_int_t)findings->idle_thread_count);
    if (profile->title)
        put(run, "title", json_string(profile->title));
    put(run, "hasRests", json_boolean(findings->rests.total.weight));
    put(run, "hasTimes", json_boolean(!profile->imports.untimed_file));
    put(run, "isImported", json_boolean(imported_is_all(profile)));
    put(run, "groupsThreads", json_boolean(report->query->group_by != GROUP_NONE));
    free(filter);
    return run;
}

static json_t *describe_warning(const struct warning *warning)
{
    if (!warning->code)
        return json_null();
    return memory_checked(json_pack("{ss ss ss}", "code", warning->code, "cause", warning->cause,
                                    "nextStep", warning->next_step));
}

static json_t *describe_site(struct page_code *tables, const struct code *code,
                             const struct site *site)
{
    const struct function *functions = code->functions.items;
    json_t *described = memory_checked(json_pack(
        "{sI ss sI ss ss ss sI}", "func",
        (json_int_t)page_code_function(tables, &functions[site->function]), "file", site->file,
        "line", (json_int_t)site->line, "via", site->via ? functions[site->via].name : "", "caller",
        site->caller ? functions[site->caller].name : "", "on", site->on ? site->on : "", "weight",
        (json_int_t)site->cost.weight));
    put(described, "isSplit", json_boolean(site->is_split));
    put(described, "unnamed", json_string(functions[site->unnamed].name));
    return described;
}

static json_t *describe_sites(struct page_code *tables, const struct code *code,
                              const struct sites *sites)
{
    json_t *list = memory_checked(json_array());
    for (size_t i = 0; i < sites->top.count; i++)
        json_array_append_new(list, describe_site(tables, code, &sites->top.items[i]));
    return list;
}

static json_t *describe_leaks(struct page_code *tables, const struct report *report)
{
    /* Another tool's heap profile is one moment, which supports no verdict. */
    static const struct leaks none = {0};
    const struct leaks *leaks =
        imported_is_all(report->profile) ? &none : report->findings->groundwork.leaks;
    json_t *described = memory_checked(json_object());
    json_t *sites = put_array(described, "sites");
    for (size_t i = 0; i < leaks->sites.count && i < MOST_LEAK_SITES; i++) {
        const struct leak_site *leak = &leaks->sites.items[i];
        const struct judgement *judgement = &leak->judgement;
        json_t *site = describe_site(tables, &report->profile->code, &leak->place);
        put_string(site, "verdict", verdict_names[judgement->verdict]);
        put_string(site, "reason", judgement->reason);
        put_if(site, "rate", judgement->has_trend, llround(judgement->rate));
        put(site, "holder", json_string(leak->holder ? leak->holder : ""));
        json_array_append_new(sites, site);
    }
    leaks_json_put_totals(described, leaks);
    const struct unseen *skipped = coverage_skipped_scan(report->findings->coverage);
    put(described, "skippedScan", skipped ? describe_warning(&skipped->warning) : json_null());
    return described;
}

static void put_jobs(json_t *object, const char *key, const struct job *jobs, size_t count,
                     int64_t zero_us)
{
    json_t *list = put_array(object, key);
    for (size_t i = 0; i < count; i++) {
        json_t *job = append_object(list);
        put_number(job, "process", jobs[i].process);
        put_number(job, "start", jobs[i].start_us - zero_us);
        put_number(job, "end", jobs[i].end_us - zero_us);
        put_number(job, "cpu", jobs[i].cpu_us);
    }
}

static json_t *describe_jobs(const struct report *report)
{
    const struct jobs *jobs = &report->findings->jobs;
    int64_t zero_us = report->profile->start_us;
    json_t *described = memory_checked(json_object());
    put_jobs(described, "list", jobs->list.items, jobs->list.count, zero_us);
    put_jobs(described, "alone", jobs->alone.items, jobs->alone.count, zero_us);
    put_number(described, "cores", jobs->cores);
    return described;
}

static json_t *describe_spans(const struct spans *spans)
{
    json_t *list = memory_checked(json_array());
    for (size_t i = 0; i < spans->list.count && i < MOST_SPANS; i++) {
        const struct span_cost *cost = &spans->list.items[i];
        json_t *span = append_object(list);
        put(span, "name", json_string(cost->name));
        put_number(span, "wall", cost->weights[TYPE_WALL]);
        put_number(span, "cpu", cost->weights[TYPE_CPU]);
    }
    return list;
}

static json_t *describe_type(const struct report *report, enum type_id id, json_t *sites)
{
    const struct type row = imported_type(report->profile, id);
    const struct type *type = &row;
    const struct type_findings *found = &report->findings->types[id];
    json_t *described = memory_checked(
        json_pack("{ss ss ss ss sb sb sI so so sI}", "name", type->name, "title", type->title,
                  "meaning", type->meaning, "unit", units_name(type->unit), "hasWaits",
                  type->sample_kinds & SAMPLE_WAITING && !report->profile->imports.count,
                  "countsSamples", imported_counts_samples(report->profile, id), "samples",
                  (json_int_t)found->total.samples, "empty", describe_warning(&found->empty),
                  "sites", sites, "sitesTotal", (json_int_t)found->sites.total.weight));
    double lost_share = coverage_error_share(report->findings->coverage, id, false);
    put(described, "lostShare", isinf(lost_share) ? json_null() : json_real(lost_share));
    put(described, "unseenVariance", json_real(found->sites.unseen_variance));
    return described;
}

void page_overview_add(struct page_pack *pack, struct page_code *tables,
                       const struct report *report, bool all_types)
{
    const struct findings *findings = report->findings;
    json_t *warnings = memory_checked(json_array());
    for (size_t i = 0; i < findings->warnings.count; i++) {
        const struct warning *warning = &findings->warnings.items[i];
        if (all_types || warning->types & 1U << report->query->type)
            json_array_append_new(warnings, describe_warning(warning));
    }
    json_t *types = memory_checked(json_array());
    for (enum type_id id = 0; id < TYPE_COUNT; id++) {
        if (all_types ? !page_overview_has_tab(report, id) : id != report->query->type)
            continue;
        const struct sites *sites = &findings->types[id].sites;
        json_t *listed =
            all_types ? describe_sites(tables, &report->profile->code, sites) : json_array();
        json_array_append_new(types, describe_type(report, id, listed));
    }
    page_pack_set(pack, "run", describe_run(report));
    page_pack_set(pack, "warnings", warnings);
    page_pack_set(pack, "types", types);
    if (all_types) {
        page_pack_set(pack, "leaks", describe_leaks(tables, report));
        page_pack_set(pack, "jobs", describe_jobs(report));
        page_pack_set(pack, "spans", describe_spans(&findings->spans));
    }
}
