#include "cli/top_view.h"

#include <string.h>

#include "base/memory.h"
#include "base/strings.h"

#define ROW_FORMAT "%6s %6s %9s %9s  "

struct top_row {
    const struct fold_function *function;
    int64_t weight; /* The one to sort by. */
    int64_t other_weight;
};

struct thread_cost {
    uint32_t tid;
    int64_t weight;
};

/* A query takes a thread's id for a pattern too, and "12" would also pick "worker-12". */
static struct fold *fold_one_thread(const struct top_view *view)
{
    struct profile unnamed = *view->profile;
    unnamed.threads.items = memory_zeroed(unnamed.threads.count, sizeof *unnamed.threads.items);
    for (size_t i = 0; i < unnamed.threads.count; i++) {
        unnamed.threads.items[i] = view->profile->threads.items[i];
        unnamed.threads.items[i].name = "";
    }
    struct query query = view->query;
    char *tid = memory_format("%u", view->tid);
    query.thread = tid;
    struct fold *fold = fold_new(&unnamed, &query);
    free(tid);
    free(unnamed.threads.items);
    return fold;
}

static void label_thread(struct top_view *view)
{
    struct text *label = &view->thread_label;
    text_truncate(label, 0);
    if (!view->tid) {
        const char *pattern = view->query.thread;
        text_add(label, pattern ? "threads matching " : "all threads");
        text_add_clean(label, pattern ? pattern : "", pattern ? strlen(pattern) : 0);
        return;
    }
    const char *name = "";
    for (size_t i = 1; i < view->profile->threads.count; i++) {
        if (view->profile->threads.items[i].tid == view->tid)
            name = view->profile->threads.items[i].name;
    }
    text_format(label, "thread %s (%u)", name, view->tid);
}

static void label_target(struct top_view *view)
{
    const struct profile *profile = view->profile;
    text_truncate(&view->title, 0);
    if (profile->processes.count < 2)
        return;
    const struct process *first = &profile->processes.items[1];
    size_t others = profile->processes.count - 2;
    /* In a container it has another pid than the user knows it by. */
    bool is_target = first->own_pid == (uint32_t)view->target->identity.own_pid;
    text_format(&view->title, "%s (%u)", first->name,
                is_target ? (uint32_t)view->target->pid : first->pid);
    if (others)
        text_format(&view->title, " and %zu more process%s", others, others == 1 ? "" : "es");
}

void top_view_fold(struct top_view *view)
{
    const struct profile *profile = view->profile;
    fold_free(view->fold);
    view->fold = view->tid ? fold_one_thread(view) : fold_new(profile, &view->query);
    view->elapsed_us = view->is_paused ? view->query.to_us : profile->end_us - profile->start_us;
    label_target(view);
    label_thread(view);
    top_view_arrange(view);
}

static int compare_rows(const void *left, const void *right)
{
    const struct top_row *first = left;
    const struct top_row *second = right;
    if (first->weight != second->weight)
        return COMPARE(second->weight, first->weight);
    if (first->other_weight != second->other_weight)
        return COMPARE(second->other_weight, first->other_weight);
    return strcmp(first->function->function.name, second->function->function.name);
}

void top_view_arrange(struct top_view *view)
{
    const char *filter = text_string(&view->filter);
    view->rows.count = 0;
    for (size_t i = 1; i < view->fold->functions.count; i++) {
        const struct fold_function *row = &view->fold->functions.items[i];
        if (!strcasestr(row->function.name, filter) &&
            !strcasestr(path_base_name(row->function.file), filter))
            continue;
        int64_t self = row->self.weight;
        int64_t total = row->total.weight;
        array_push(&view->rows, view->sorts_by_total ? (struct top_row){row, total, self}
                                                     : (struct top_row){row, self, total});
    }
    array_sort(&view->rows, compare_rows);
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread_cost *first = left;
    const struct thread_cost *second = right;
    return first->weight != second->weight ? COMPARE(second->weight, first->weight)
                                           : COMPARE(first->tid, second->tid);
}

void top_view_step_thread(struct top_view *view, bool is_backwards)
{
    ARRAY(struct thread_cost) threads = {0};
    struct map positions = {0};
    array_push(&threads, (struct thread_cost){.weight = INT64_MAX});
    struct selection *selection = selection_new(view->profile, &view->query);
    for (size_t i = 0; i < selection->entries.count; i++) {
        const struct selected *entry = &selection->entries.items[i];
        uint32_t tid = view->profile->threads.items[entry->thread].tid;
        if (!tid)
            continue;
        uint32_t *position = map_at(&positions, tid, 0);
        if (*position == MAP_ABSENT) {
            *position = (uint32_t)threads.count;
            array_push(&threads, (struct thread_cost){.tid = tid});
        }
        threads.items[*position].weight += entry->cost.weight;
    }
    array_sort(&threads, compare_threads);
    size_t current = threads.count - 1;
    while (current && threads.items[current].tid != view->tid)
        current--;
    size_t next = current + 1 < threads.count ? current + 1 : 0;
    size_t previous = (current ? current : threads.count) - 1;
    view->tid = threads.items[is_backwards ? previous : next].tid;
    selection_free(selection);
    map_free(&positions);
    array_free(&threads);
}

void top_view_set_paused(struct top_view *view, bool is_paused)
{
    view->is_paused = is_paused;
    view->query.to_us = is_paused ? view->elapsed_us + 1 : 0;
}

static void add_title(const struct top_view *view, struct text *line)
{
    text_add(line, view->title.length ? text_string(&view->title) : "Waiting for data");
    if (view->ending)
        text_format(line, ": %s", view->ending);
    if (view->is_paused)
        text_add(line, "  [paused]");
}

static void add_total(const struct top_view *view, struct text *line)
{
    const struct type *type = &type_table[view->query.type];
    const struct cost *total = &view->fold->total;
    bool is_estimate = !type->sample_kinds && total->variance > 0;
    text_format(line, "%s: %s%s", type->title, is_estimate ? "about " : "",
                units_show(type->unit, (double)total->weight).text);
    if (!type->is_live)
        text_format(line, " in %s", units_time(view->elapsed_us).text);
    text_format(line, ", from %s sample%s", units_count(total->samples).text,
                units_plural((double)total->samples));
    if (type->sample_kinds & SAMPLE_WAITING && !view->ending)
        text_add(line, "; waits arrive up to 2 s late");
}

static void add_choices(const struct top_view *view, struct text *line)
{
    text_format(line, "By %s, %s", view->sorts_by_total ? "total" : "self",
                text_string(&view->thread_label));
    if (!view->filter.length)
        return;
    text_add(line, ", names with \"");
    text_add_clean(line, view->filter.bytes, view->filter.length);
    text_add(line, "\"");
}

static void add_row(const struct top_view *view, const struct fold_function *row, struct text *line)
{
    enum unit unit = type_table[view->query.type].unit;
    double whole = (double)view->fold->total.weight;
    double self = (double)row->self.weight;
    double total = (double)row->total.weight;
    text_format(line, ROW_FORMAT "%s", units_share(self, whole).text,
                units_share(total, whole).text, units_show(unit, self).text,
                units_show(unit, total).text, row->function.name);
    if (*row->function.file)
        text_format(line, "  %s", path_base_name(row->function.file));
    if (*row->function.file && row->function.line)
        text_format(line, ":%u", row->function.line);
}

static const char *why_empty(const struct top_view *view)
{
    if (view->fold->total.weight)
        return "No function passes the filter.";
    const struct type *type = &type_table[view->query.type];
    uint32_t kinds = type->sample_kinds;
    if (view->profile->processes.count > 1 && !type_is_sampled(type, view->profile))
        return kinds ? "Not sampled: see --cpu-hz and --wall-hz."
                     : "Not sampled: the program was started with PROF_HEAP=off.";
    return kinds & SAMPLE_CPU ? "No CPU time seen. The wall view shows what it waits for."
                              : "Nothing seen.";
}

bool top_view_line(const struct top_view *view, size_t number, struct text *line)
{
    text_truncate(line, 0);
    if (number == TOP_LINE_TITLE)
        add_title(view, line);
    else if (number == TOP_LINE_TOTAL)
        add_total(view, line);
    else if (number == TOP_LINE_CHOICES)
        add_choices(view, line);
    else if (number == TOP_LINE_HEADING)
        text_format(line, ROW_FORMAT "FUNCTION", "SELF%", "TOTAL%", "SELF", "TOTAL");
    else if (number - TOP_LINE_ROWS < view->rows.count)
        add_row(view, view->rows.items[number - TOP_LINE_ROWS].function, line);
    else if (number == TOP_LINE_ROWS)
        text_add(line, why_empty(view));
    return line->length != 0;
}

void top_view_free(struct top_view *view)
{
    fold_free(view->fold);
    array_free(&view->rows);
    text_free(&view->filter);
    text_free(&view->title);
    text_free(&view->thread_label);
}
