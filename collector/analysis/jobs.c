#include "analysis/jobs.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/select.h"
#include "base/memory.h"
#include "base/strings.h"

enum {
    MAX_JOB_DESCENDANTS = 8,
    MIN_COMMANDS = 3,    /* One that starts jobs, and two to compare. */
    MIN_ALONE_SHARE = 10 /* One part in this of the whole run. */
};

struct node {
    uint32_t parent; /* 0 if the query leaves it out. */
    size_t child_count;
    size_t descendant_count;
    int64_t cpu_us; /* With its descendants. */
    bool is_kept;
    bool runs_jobs;
};

struct edge {
    int64_t time_us;
    int change;
    size_t job;
};

static struct node *find_nodes(const struct profile *profile, const struct query *query,
                               const uint32_t *order)
{
    struct node *nodes = memory_zeroed(profile->processes.count, sizeof *nodes);
    bool *keeps = selection_processes(profile, query);
    for (size_t i = profile->processes.count - 1; i-- > 0;) {
        const struct process *process = &profile->processes.items[order[i]];
        struct node *node = &nodes[order[i]];
        node->is_kept = keeps[order[i]] && process->end_us >= profile->start_us + query->from_us &&
                        process->start_us < query_to_us(query, profile->start_us);
        node->cpu_us += process->cpu_us;
        if (!node->is_kept || !process->parent || !keeps[process->parent])
            continue;
        node->parent = process->parent;
        nodes[node->parent].child_count++;
        nodes[node->parent].descendant_count += node->descendant_count + 1;
        nodes[node->parent].cpu_us += node->cpu_us;
    }
    free(keeps);
    return nodes;
}

static bool only_passes_on(const struct process *process, const struct node *node)
{
    static const char *const wrappers[] = {"sh", "dash", "bash", "time", "timeout", "xargs"};
    return node->child_count == 1 && string_among(process->name, wrappers, LENGTH_OF(wrappers));
}

static void list_jobs(struct jobs *jobs, const struct profile *profile, struct node *nodes,
                      const uint32_t *order)
{
    for (size_t i = 0; i + 1 < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[order[i]];
        struct node *node = &nodes[order[i]];
        if (!node->is_kept || (node->parent && !nodes[node->parent].runs_jobs))
            continue;
        bool is_whole_run = !node->parent || nodes[node->parent].child_count == 1;
        node->runs_jobs =
            node->child_count && (is_whole_run || node->descendant_count > MAX_JOB_DESCENDANTS ||
                                  only_passes_on(process, node));
        if (!node->runs_jobs)
            array_push(&jobs->list,
                       (struct job){order[i], process->start_us, process->end_us, node->cpu_us});
    }
}

static int compare_programs(const void *left, const void *right)
{
    const struct program_time *first = left;
    const struct program_time *second = right;
    return first->cpu_us != second->cpu_us ? COMPARE(second->cpu_us, first->cpu_us)
                                           : strcmp(first->name, second->name);
}

/* A process that was forked and ran no program of its own is no new command. */
static void count_programs(struct jobs *jobs, const struct profile *profile,
                           const struct node *nodes)
{
    struct map by_name = {0};
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!nodes[i].is_kept)
            continue;
        uint32_t *index = map_at(&by_name, (uintptr_t)process->name, 0);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)jobs->programs.count;
            array_push(&jobs->programs, (struct program_time){.name = process->name});
        }
        jobs->programs.items[*index].cpu_us += process->cpu_us;
        jobs->programs.items[*index].process_count++;
        jobs->command_count +=
            !process->parent ||
            process->command != profile->processes.items[process->parent].command;
        jobs->cores = process->cores > jobs->cores ? process->cores : jobs->cores;
    }
    map_free(&by_name);
    array_sort(&jobs->programs, compare_programs);
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *first = left;
    const struct edge *second = right;
    return first->time_us != second->time_us ? COMPARE(first->time_us, second->time_us)
                                             : COMPARE(first->change, second->change);
}

static int compare_lengths(const void *left, const void *right)
{
    const struct job *first = left;
    const struct job *second = right;
    int order = COMPARE(second->end_us - second->start_us, first->end_us - first->start_us);
    return order ? order : COMPARE(first->process, second->process);
}

/* While one job runs, the sum of the running jobs' indices is its index. */
static void find_alone(struct jobs *jobs, int64_t whole_us)
{
    ARRAY(struct edge) edges = {0};
    for (size_t i = 0; i < jobs->list.count; i++) {
        if (jobs->list.items[i].end_us <= jobs->list.items[i].start_us)
            continue;
        array_push(&edges, (struct edge){jobs->list.items[i].start_us, 1, i});
        array_push(&edges, (struct edge){jobs->list.items[i].end_us, -1, i});
    }
    array_sort(&edges, compare_edges);
    size_t running = 0;
    size_t index_sum = 0;
    for (size_t i = 0; i + 1 < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        running += (size_t)edge->change;
        index_sum += (size_t)edge->change * edge->job;
        jobs->most_at_once = running > jobs->most_at_once ? running : jobs->most_at_once;
        if (running == 1 && edge[1].time_us - edge->time_us > whole_us / MIN_ALONE_SHARE)
            array_push(&jobs->alone, (struct job){jobs->list.items[index_sum].process,
                                                  edge->time_us, edge[1].time_us, 0});
    }
    array_free(&edges);
    array_sort(&jobs->alone, compare_lengths);
}

void jobs_find(struct jobs *jobs, const struct profile *profile, const struct query *query)
{
    uint32_t *order = profile_processes_by_birth(profile, 1);
    struct node *nodes = find_nodes(profile, query, order);
    *jobs = (struct jobs){0};
    count_programs(jobs, profile, nodes);
    if (jobs->command_count >= MIN_COMMANDS && profile->recording_count == 1 &&
        !profile->is_from_store)
        list_jobs(jobs, profile, nodes, order);
    array_sort(&jobs->list, compare_lengths);
    find_alone(jobs, profile->end_us - profile->start_us);
    free(nodes);
    free(order);
}

void jobs_free(struct jobs *jobs)
{
    array_free(&jobs->list);
    array_free(&jobs->alone);
    array_free(&jobs->programs);
}
