#include "formats/page_threads.h"

#include <string.h>

#include "analysis/group_names.h"
#include "base/memory.h"

static const struct page_column process_columns[] = {
    {"pid", PAGE_DELTA},     {"parent", PAGE_PLAIN},   {"name", PAGE_PLAIN},
    {"command", PAGE_DELTA}, {"start", PAGE_DELTA},    {"end", PAGE_DELTA},
    {"cpu", PAGE_PLAIN},     {"ending", PAGE_PLAIN},   {"status", PAGE_PLAIN},
    {"ownPid", PAGE_DELTA},  {"namespace", PAGE_DELTA}};
static const struct page_column thread_columns[] = {
    {"process", PAGE_DELTA}, {"tid", PAGE_DELTA},  {"name", PAGE_PLAIN}, {"start", PAGE_DELTA},
    {"end", PAGE_DELTA},     {"idle", PAGE_PLAIN}, {"real", PAGE_DELTA}, {"context", PAGE_DELTA}};
static const struct page_column context_columns[] = {
    {"parent", PAGE_DELTA}, {"key", PAGE_PLAIN}, {"value", PAGE_DELTA}};
static const struct page_column wait_columns[] = {{"action", PAGE_PLAIN},
                                                  {"object", PAGE_PLAIN},
                                                  {"objectKind", PAGE_PLAIN},
                                                  {"lock", PAGE_PLAIN},
                                                  {"holder", PAGE_PLAIN}};

struct page_threads {
    struct page_pack *pack;
    struct page_code *code;
    const struct report *report;
    bool *has_thread;
    bool *has_process;
    struct page_table *waits;
    uint32_t *wait_rows;     /* By wait; 0 until it is used. */
    struct function *groups; /* By process or by thread; unnamed until it is used. */
    struct names group_names;
};

static void add_processes(struct page_threads *tables)
{
    const struct profile *profile = tables->report->profile;
    struct page_table *table =
        page_pack_table(tables->pack, "processes", process_columns, LENGTH_OF(process_columns));
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!i || !tables->has_process[i]) {
            page_table_add_blank(table);
            continue;
        }
        int64_t name = page_pack_string(tables->pack, process->name);
        int64_t command = page_pack_string(tables->pack, process_label(process));
        page_table_add(table, process->pid, process->parent, name, command,
                       process->start_us - profile->start_us, process->end_us - profile->start_us,
                       process->cpu_us, process->ending, process->status, process->own_pid,
                       group_foreign_namespace(profile, process));
    }
}

/* Gives the row of each context that a listed thread is in. The caller frees them. */
static uint32_t *add_contexts(struct page_threads *tables, const bool *is_listed)
{
    const struct profile *profile = tables->report->profile;
    const struct context *contexts = profile->contexts.items;
    bool *is_used = memory_zeroed(profile->contexts.count, sizeof *is_used);
    for (uint32_t i = 1; i < profile->threads.count; i++)
        is_used[context_of_thread(profile, i)] |= is_listed[i];
    for (size_t i = profile->contexts.count - 1; i > 0; i--)
        is_used[contexts[i].parent] |= is_used[i];

    struct page_table *table =
        page_pack_table(tables->pack, "contexts", context_columns, LENGTH_OF(context_columns));
    page_table_add_blank(table);
    uint32_t *rows = memory_zeroed(profile->contexts.count, sizeof *rows);
    for (size_t i = CONTEXT_PAUSED + 1; i < profile->contexts.count; i++) {
        if (!is_used[i])
            continue;
        int64_t key = page_pack_string(tables->pack, contexts[i].key);
        int64_t value = page_pack_string(tables->pack, contexts[i].value);
        rows[i] = page_table_add(table, rows[contexts[i].parent], key, value);
    }
    free(is_used);
    return rows;
}

static void add_threads(struct page_threads *tables)
{
    const struct profile *profile = tables->report->profile;
    bool *is_listed = memory_zeroed(profile->threads.count, sizeof *is_listed);
    for (size_t i = 1; i < profile->threads.count; i++) {
        if (tables->has_thread[i])
            is_listed[i] = is_listed[profile->threads.items[i].real] = true;
    }
    uint32_t *context_rows = add_contexts(tables, is_listed);
    struct page_table *table =
        page_pack_table(tables->pack, "threads", thread_columns, LENGTH_OF(thread_columns));
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        if (!is_listed[i]) {
            page_table_add_blank(table);
            continue;
        }
        tables->has_process[thread->process] = true;
        page_table_add(table, thread->process, thread->tid,
                       page_pack_string(tables->pack, thread->name),
                       thread->start_us - profile->start_us, thread->end_us - profile->start_us,
                       tables->report->findings->idleness.is_idle[i], thread->real,
                       context_rows[context_of_thread(profile, i)]);
    }
    free(context_rows);
    free(is_listed);
}

struct page_threads *page_threads_new(struct page_pack *pack, struct page_code *code,
                                      const struct report *report)
{
    const struct profile *profile = report->profile;
    struct page_threads *tables = memory_zeroed(1, sizeof *tables);
    *tables = (struct page_threads){
        .pack = pack,
        .code = code,
        .report = report,
        .has_thread = selection_threads(profile, report->query),
        .has_process = memory_zeroed(profile->processes.count, sizeof(bool)),
        .waits = page_pack_table(pack, "waits", wait_columns, LENGTH_OF(wait_columns)),
        .wait_rows = memory_zeroed(profile->waits.count, sizeof(uint32_t)),
        .groups = memory_zeroed(profile->processes.count + profile->threads.count,
                                sizeof(struct function))};
    page_table_add_blank(tables->waits);
    add_threads(tables);
    add_processes(tables);
    return tables;
}

void page_threads_add_none(struct page_pack *pack)
{
    page_table_add_blank(
        page_pack_table(pack, "processes", process_columns, LENGTH_OF(process_columns)));
    page_table_add_blank(
        page_pack_table(pack, "threads", thread_columns, LENGTH_OF(thread_columns)));
    page_table_add_blank(
        page_pack_table(pack, "contexts", context_columns, LENGTH_OF(context_columns)));
}

void page_threads_free(struct page_threads *tables)
{
    if (!tables)
        return;
    free(tables->has_thread);
    free(tables->has_process);
    free(tables->wait_rows);
    free(tables->groups);
    names_free(&tables->group_names);
    free(tables);
}

bool page_threads_has(const struct page_threads *tables, uint32_t thread)
{
    return tables->has_thread[thread];
}

bool page_threads_has_process(const struct page_threads *tables, uint32_t process)
{
    return tables->has_process[process];
}

static const struct function *group_of(struct page_threads *tables, uint32_t index)
{
    const struct profile *profile = tables->report->profile;
    const struct thread *thread = &profile->threads.items[index];
    enum grouping group_by = tables->report->query->group_by;
    struct function *group =
        &tables->groups[group_by == GROUP_PROCESS ? thread->process : thread->real];
    if (group->name)
        return group;
    char *name = group_name(profile, group_by, thread);
    *group = (struct function){.name = names_raw(&tables->group_names, name, strlen(name)),
                               .file = "",
                               .kind = FUNCTION_GROUP};
    free(name);
    return group;
}

uint32_t page_threads_stack(struct page_threads *tables, uint32_t thread, uint32_t stack)
{
    uint32_t root = 0;
    if (tables->report->query->group_by != GROUP_NONE)
        root = page_code_call(tables->code, 0, group_of(tables, thread), false);
    return page_code_stack(tables->code, root, stack);
}

uint32_t page_threads_wait(struct page_threads *tables, uint32_t index)
{
    if (index && !tables->wait_rows[index]) {
        const struct profile *profile = tables->report->profile;
        const struct wait *wait = &profile->waits.items[index];
        int64_t action = page_pack_string(tables->pack, wait->action);
        int64_t object = page_pack_string(tables->pack, wait->object);
        const struct location *variable = &profile->code.locations.items[wait->lock];
        int64_t lock =
            page_pack_string(tables->pack, code_function_at(&profile->code, variable)->name);
        tables->wait_rows[index] =
            page_table_add(tables->waits, action, object, wait->object_kind, lock, wait->holder);
    }
    return tables->wait_rows[index];
}
