#include "analysis/sites.h"

#include <math.h>
#include <string.h>

#include "analysis/blame.h"
#include "analysis/branches.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"

/* What a site's stacks can disagree on. Each is settled by weight. */
enum topic { TOPIC_LINE, TOPIC_VIA, TOPIC_CALLER, TOPIC_OBJECT, TOPIC_HOLDER, TOPICS };

struct lead {
    uint32_t witness; /* A frame, function or wait that has the leading answer. */
    int64_t weight;
};

/* Most sites only ever get one answer, which is counted here and not in the index. */
struct first_answer {
    uint64_t answer;
    int64_t weight;
};

struct tally {
    struct cost cost;
    uint32_t unnamed;
    uint32_t branch; /* The caller that it was split by, or 0. */
    bool is_blocked;
    struct lead leads[TOPICS];
    struct first_answer firsts[TOPICS];
};

struct finder {
    const struct profile *profile;
    const struct type *type;
    const struct selection *selection;
    struct site_filter filter;
    struct blamer *blamer;
    uint32_t *branches; /* By entry; NULL unless a place was split. */
    ARRAY(struct tally) tallies;
    struct map tally_index;
    ARRAY(int64_t) votes;
    struct map vote_index;
    struct map package_calls; /* The lines that call an installed package. */
};

static int64_t *votes_for(struct finder *finder, uint32_t tally, enum topic topic, uint64_t answer)
{
    struct first_answer *first = &finder->tallies.items[tally].firsts[topic];
    if (!first->weight || first->answer == answer) {
        first->answer = answer;
        return &first->weight;
    }
    uint32_t *index = map_at(&finder->vote_index, answer, tally * TOPICS + topic);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)finder->votes.count;
        array_push(&finder->votes, 0);
    }
    return &finder->votes.items[*index];
}

static void vote(struct finder *finder, uint32_t tally, enum topic topic, uint64_t answer,
                 struct lead ballot)
{
    ballot.weight = *votes_for(finder, tally, topic, answer) += ballot.weight;
    struct lead *lead = &finder->tallies.items[tally].leads[topic];
    if (ballot.weight > lead->weight)
        *lead = ballot;
}

/* Each process has its own copy of a script's functions, and a reader sees them as one. */
static uint64_t function_key(const struct code *code, uint32_t index)
{
    const struct function *function = &code->functions.items[index];
    if (function->language == LANGUAGE_NATIVE)
        return index;
    return hash_mix(hash_pair((uintptr_t)function->name, (uintptr_t)function->file),
                    function->line);
}

/* Locks that read alike, such as those with no name or in one array, are one cause. */
static uint64_t cause_key(const struct code *code, const struct wait *wait)
{
    return hash_pair(wait->label, wait->lock ? (uintptr_t)code_variable_name(code, wait->lock) : 0);
}

/* Running spreads over a function's lines, but each wait, allocation or call of a package is a
 * line's own. */
static uint32_t tally_for(struct finder *finder, struct blame blame, uint32_t wait_index,
                          uint32_t branch)
{
    const struct code *code = &finder->profile->code;
    const struct frame *frame = &code->frames.items[blame.frame];
    const struct wait *wait = &finder->profile->waits.items[wait_index];
    bool is_blocked = wait_index && !wait_is(wait, WAIT_CPU);
    bool by_line = !finder->type->sample_kinds || is_blocked ||
                   map_get(&finder->package_calls, frame->line, frame->function) != MAP_ABSENT;
    uint64_t key = hash_mix(cause_key(code, wait), function_key(code, frame->function));
    uint32_t *index =
        map_at(&finder->tally_index, hash_mix(key, map_pair(by_line ? frame->line : 0, branch)),
               blame.unnamed);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)finder->tallies.count;
        array_push(
            &finder->tallies,
            (struct tally){.unnamed = blame.unnamed, .branch = branch, .is_blocked = is_blocked});
    }
    return *index;
}

/* Compilers give some instructions line 0, which wins only when there is no other. */
static void vote_for_line(struct finder *finder, uint32_t tally, uint32_t index, int64_t weight)
{
    const struct frame *frame = &finder->profile->code.frames.items[index];
    if (frame->line)
        vote(finder, tally, TOPIC_LINE, hash_pair((uintptr_t)frame->file, frame->line),
             (struct lead){index, weight});
    else if (!finder->tallies.items[tally].leads[TOPIC_LINE].weight)
        vote(finder, tally, TOPIC_LINE, 0, (struct lead){index, 1});
}

static void count_entry(struct finder *finder, const struct selected *entry, uint32_t branch)
{
    struct blame blame = blamer_find(finder->blamer, entry->stack);
    const struct wait *wait = &finder->profile->waits.items[entry->wait];
    uint32_t tally = tally_for(finder, blame, entry->wait, branch);
    int64_t weight = entry->cost.weight;
    cost_add(&finder->tallies.items[tally].cost, &entry->cost);
    vote_for_line(finder, tally, blame.frame, weight);
    vote(finder, tally, TOPIC_VIA, blame.via, (struct lead){blame.via, weight});
    vote(finder, tally, TOPIC_CALLER, blame.caller, (struct lead){blame.caller, weight});
    if (!entry->wait)
        return;
    vote(finder, tally, TOPIC_OBJECT, (uintptr_t)wait->object, (struct lead){entry->wait, weight});
    vote(finder, tally, TOPIC_HOLDER, wait->holder, (struct lead){entry->wait, weight});
}

/* The object of a wait for a child is its pid. NULL if the profile has no such process. */
static const char *child_command(const struct profile *profile, const struct wait *wait)
{
    if (!wait_is(wait, WAIT_CHILD))
        return NULL;
    unsigned long pid = strtoul(wait->object, NULL, DECIMAL);
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (profile->processes.items[i].own_pid == pid)
            return profile->processes.items[i].command;
    }
    return NULL;
}

/* "mutex db_lock, held by "gc"", "read, socket 127.0.0.1:5432". */
static char *describe_wait(const struct profile *profile, const struct tally *tally)
{
    const struct lead *object = &tally->leads[TOPIC_OBJECT];
    const struct wait *wait = &profile->waits.items[object->witness];
    uint32_t holder = profile->waits.items[tally->leads[TOPIC_HOLDER].witness].holder;
    if (!object->witness)
        return memory_copy_string("running");
    if (wait_is(wait, WAIT_CPU))
        return memory_copy_string("waiting for a core");

    struct text on = {0};
    const char *noun = wait_object_noun(wait->object_kind);
    const char *lock = code_variable_name(&profile->code, wait->lock);
    text_add(&on, holder ? "mutex" : wait->action);
    if (lock)
        text_format(&on, " %s", lock);
    const char *child = child_command(profile, wait);
    if (child)
        text_format(&on, " `%s`", child);
    else if (*noun && !string_starts_with(wait->object, noun))
        text_format(&on, ", %s%s%s", noun, *wait->object ? " " : "", wait->object);
    else if (*wait->object)
        text_format(&on, ", %s", wait->object);
    if (*wait->object && object->weight < tally->cost.weight)
        text_add(&on, " and others");
    if (holder)
        text_format(&on, ", held by \"%s\"", profile->threads.items[holder].name);
    return text_take(&on);
}

/* The leading answer, if it stands for most of the site's cost. */
static uint32_t majority(const struct tally *tally, enum topic topic)
{
    const struct lead *lead = &tally->leads[topic];
    return lead->weight > tally->cost.weight / 2 ? lead->witness : 0;
}

static struct site site_of(const struct finder *finder, const struct selection *selection,
                           const struct tally *tally)
{
    const struct frame *frame =
        &finder->profile->code.frames.items[tally->leads[TOPIC_LINE].witness];
    /* Other tools do not say what was waited for. */
    bool has_waits = finder->type->sample_kinds & SAMPLE_WAITING && !finder->profile->imports.count;
    return (struct site){
        .cost = tally->cost,
        .error = hypot(selection_error(selection->type, &tally->cost, &selection->whole),
                       sqrt(selection->unseen_variance)),
        .function = frame->function,
        .file = frame->file,
        .line = frame->line,
        .unnamed = tally->unnamed,
        .via = majority(tally, TOPIC_VIA),
        .caller = tally->branch ? tally->branch : majority(tally, TOPIC_CALLER),
        .is_split = tally->branch != 0,
        .on = has_waits ? describe_wait(finder->profile, tally) : NULL,
    };
}

static int compare_tallies(const void *left, const void *right)
{
    const struct tally *first = left;
    const struct tally *second = right;
    if (first->cost.weight != second->cost.weight)
        return COMPARE(second->cost.weight, first->cost.weight);
    int order = COMPARE(first->leads[TOPIC_LINE].witness, second->leads[TOPIC_LINE].witness);
    return order ? order : COMPARE(first->branch, second->branch);
}

/* In order. Few are wanted, so this is far quicker than sorting them all. */
static void keep_costliest(struct finder *finder, size_t most_count)
{
    struct tally *tallies = finder->tallies.items;
    size_t kept = 0;
    for (size_t i = 0; most_count && i < finder->tallies.count; i++) {
        if (kept == most_count && compare_tallies(&tallies[i], &tallies[kept - 1]) >= 0)
            continue;
        struct tally tally = tallies[i];
        kept += kept < most_count;
        size_t place = kept - 1;
        for (; place && compare_tallies(&tally, &tallies[place - 1]) < 0; place--)
            tallies[place] = tallies[place - 1];
        tallies[place] = tally;
    }
    finder->tallies.count = kept;
}

static bool is_kept(const struct finder *finder, const struct selected *entry)
{
    return !finder->filter.keeps || finder->filter.keeps(finder->filter.context, entry);
}

static void find_package_calls(struct finder *finder)
{
    for (size_t i = 0; i < finder->selection->entries.count; i++) {
        const struct selected *entry = &finder->selection->entries.items[i];
        if (!is_kept(finder, entry))
            continue;
        struct blame blame = blamer_find(finder->blamer, entry->stack);
        const struct frame *frame = &finder->profile->code.frames.items[blame.frame];
        if (blame.calls_package)
            *map_at(&finder->package_calls, frame->line, frame->function) = 0;
    }
}

static void forget_tallies(struct finder *finder)
{
    array_free(&finder->tallies);
    array_free(&finder->votes);
    map_free(&finder->tally_index);
    map_free(&finder->vote_index);
}

static void count_entries(struct finder *finder)
{
    for (size_t i = 0; i < finder->selection->entries.count; i++) {
        const struct selected *entry = &finder->selection->entries.items[i];
        if (is_kept(finder, entry))
            count_entry(finder, entry, finder->branches ? finder->branches[i] : 0);
    }
}

/* A place with most of the waiting is the program's common way to wait, and its callers say for
 * what. So it is counted again, by them. */
static void split_dominant_wait(struct finder *finder)
{
    enum { MIN_SPLIT_PART = 4 };
    int64_t blocked_us = 0;
    int64_t most_us = 0;
    size_t dominant = 0;
    for (size_t i = 0; i < finder->tallies.count; i++) {
        const struct tally *tally = &finder->tallies.items[i];
        blocked_us += tally->is_blocked ? tally->cost.weight : 0;
        if (tally->is_blocked && tally->cost.weight > most_us) {
            most_us = tally->cost.weight;
            dominant = i;
        }
    }
    if (most_us <= blocked_us / 2)
        return;
    ARRAY(struct branch) branches = {0};
    for (size_t i = 0; i < finder->selection->entries.count; i++) {
        const struct selected *entry = &finder->selection->entries.items[i];
        if (!is_kept(finder, entry))
            continue;
        struct blame blame = blamer_find(finder->blamer, entry->stack);
        if (blame.stack && tally_for(finder, blame, entry->wait, 0) == dominant)
            array_push(&branches,
                       (struct branch){{blame.stack, blame.frame}, entry->cost.weight, i, 0});
    }
    branches_find(&finder->profile->code, branches.items, branches.count,
                  blocked_us / MIN_SPLIT_PART);
    finder->branches = memory_zeroed(finder->selection->entries.count, sizeof *finder->branches);
    for (size_t i = 0; i < branches.count; i++)
        finder->branches[branches.items[i].owner] = branches.items[i].caller;
    array_free(&branches);
    forget_tallies(finder);
    count_entries(finder);
}

void sites_find(struct sites *sites, const struct profile *profile,
                const struct selection *selection, struct site_filter filter, size_t max_sites)
{
    *sites = (struct sites){.total.variance = selection->unseen_variance,
                            .unseen_variance = selection->unseen_variance};
    if (!selection->entries.count)
        return;
    const struct type *type = &type_table[selection->type];
    struct finder finder = {.profile = profile,
                            .type = type,
                            .selection = selection,
                            .filter = filter,
                            .blamer = blamer_new_for_summary(&profile->code, !type->sample_kinds)};
    if (type->sample_kinds)
        find_package_calls(&finder);
    count_entries(&finder);
    split_dominant_wait(&finder);
    for (size_t i = 0; i < finder.tallies.count; i++)
        cost_add(&sites->total, &finder.tallies.items[i].cost);
    keep_costliest(&finder, max_sites);
    for (size_t i = 0; i < finder.tallies.count; i++)
        array_push(&sites->top, site_of(&finder, selection, &finder.tallies.items[i]));
    blamer_free(finder.blamer);
    forget_tallies(&finder);
    map_free(&finder.package_calls);
    free(finder.branches);
}

void sites_free(struct sites *sites)
{
    for (size_t i = 0; i < sites->top.count; i++)
        free(sites->top.items[i].on);
    array_free(&sites->top);
}
