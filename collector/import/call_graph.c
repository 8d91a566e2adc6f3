#include "import/call_graph.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"

/* Paths multiply, so slight ones are not followed. Their cost goes to the function's others. */
static const double least_path_share = 1e-5;
enum { MOST_STEPS = 2000000, MOST_DEPTH = 1000 };

struct vertex {
    size_t first_call; /* In the sorted costs: its calls, costliest first, then its own lines. */
    size_t first_line;
    size_t end;
    double inclusive;
    double called;
    double visited; /* The sum of its visits' amounts. */
    bool is_on_path;
};

/* One place of a function in the tree. */
struct visit {
    uint32_t function;
    uint32_t callers;
    double amount;
};

struct step {
    struct visit visit;
    size_t next_call;
    bool is_first;
};

struct graph {
    struct importer *importer;
    const struct graph_cost *costs;
    struct vertex *vertices;
    ARRAY(struct visit) visits;
    ARRAY(struct step) path;
    double scale;
    double least_amount;
    size_t step_count;
};

static int compare_costs(const void *left, const void *right)
{
    const struct graph_cost *first = left;
    const struct graph_cost *second = right;
    int order = COMPARE(first->function, second->function);
    order = order ? order : COMPARE(first->callee == NO_CALLEE, second->callee == NO_CALLEE);
    order = order ? order : COMPARE(second->amount, first->amount);
    return order ? order : COMPARE(first->location, second->location);
}

static int compare_visits(const void *left, const void *right)
{
    const struct visit *first = left;
    const struct visit *second = right;
    int order = COMPARE(first->function, second->function);
    return order ? order : COMPARE(first->callers, second->callers);
}

static void measure(struct graph *graph, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct graph_cost *cost = &graph->costs[i];
        struct vertex *vertex = &graph->vertices[cost->function];
        if (!vertex->end)
            vertex->first_call = vertex->first_line = i;
        vertex->end = i + 1;
        vertex->first_line += cost->callee != NO_CALLEE;
        if (cost->callee == cost->function)
            continue;
        vertex->inclusive += cost->amount;
        if (cost->callee == NO_CALLEE)
            graph->least_amount += least_path_share * cost->amount;
        else
            graph->vertices[cost->callee].called += cost->amount;
    }
}

static void enter(struct graph *graph, struct visit visit)
{
    struct vertex *vertex = &graph->vertices[visit.function];
    visit.amount = fmax(visit.amount, DBL_MIN);
    array_push(&graph->path, (struct step){visit, vertex->first_call, vertex->visited <= 0});
    array_push(&graph->visits, visit);
    vertex->visited += visit.amount;
    vertex->is_on_path = true;
}

/* A first visit follows even slight calls to new functions, so that each gets a place. */
static void advance(struct graph *graph)
{
    struct step *step = array_last(&graph->path);
    struct vertex *vertex = &graph->vertices[step->visit.function];
    bool has_call = step->next_call < vertex->first_line && graph->path.count < MOST_DEPTH;
    const struct graph_cost *call = has_call ? &graph->costs[step->next_call++] : NULL;
    double amount =
        call ? step->visit.amount * call->amount / fmax(vertex->inclusive, call->amount) : 0;
    bool is_slight = amount < graph->least_amount || graph->step_count++ > MOST_STEPS;
    if (!call || (is_slight && !step->is_first)) {
        vertex->is_on_path = false;
        graph->path.count--;
        return;
    }
    const struct vertex *callee = &graph->vertices[call->callee];
    if (callee->is_on_path || (is_slight && callee->visited > 0))
        return;
    uint32_t callers = importer_stack(graph->importer, step->visit.callers, call->location);
    enter(graph, (struct visit){call->callee, callers, amount});
}

static void walk_from(struct graph *graph, uint32_t function, double amount)
{
    enter(graph, (struct visit){function, 0, amount});
    while (graph->path.count)
        advance(graph);
}

/* What no caller accounts for starts at the root. So does a cycle that nothing enters. */
static void walk(struct graph *graph, size_t function_count)
{
    for (uint32_t i = 0; i < function_count; i++) {
        const struct vertex *vertex = &graph->vertices[i];
        if (vertex->inclusive > vertex->called)
            walk_from(graph, i, vertex->inclusive - vertex->called);
    }
    for (uint32_t i = 0; i < function_count; i++) {
        const struct vertex *vertex = &graph->vertices[i];
        if (vertex->end && vertex->visited <= 0)
            walk_from(graph, i, vertex->inclusive);
    }
}

/* Lays a function's lines and its visits side by side, and pairs what overlaps. The sums of both
 * stay right, and the entries do not multiply. */
static void share_out(struct graph *graph, enum type_id type, const struct visit *visit,
                      const struct visit *last)
{
    const struct vertex *vertex = &graph->vertices[visit->function];
    double own = 0;
    for (size_t i = vertex->first_line; i < vertex->end; i++)
        own += graph->costs[i].amount;
    double done = 0;
    double line_end = 0;
    double visited = visit->amount;
    for (size_t i = vertex->first_line; i < vertex->end; i++) {
        line_end += graph->costs[i].amount;
        while (done < line_end) {
            double visit_end = visit == last ? own : round(own * (visited / vertex->visited));
            double end = fmin(line_end, visit_end);
            if (end <= done && visit == last)
                break;
            if (end <= done) {
                visited += (++visit)->amount;
                continue;
            }
            uint32_t stack =
                importer_stack(graph->importer, visit->callers, graph->costs[i].location);
            importer_add(graph->importer,
                         (struct source_cost){
                             .type = type, .stack = stack, .amount = (end - done) * graph->scale});
            done = end;
        }
    }
}

void call_graph_unfold(struct importer *importer, enum type_id type, double scale,
                       struct graph_cost *costs, size_t count, size_t function_count)
{
    if (!count)
        return;
    qsort(costs, count, sizeof *costs, compare_costs);
    struct graph graph = {.importer = importer,
                          .costs = costs,
                          .scale = scale,
                          .vertices = memory_zeroed(function_count, sizeof *graph.vertices)};
    measure(&graph, count);
    walk(&graph, function_count);
    array_sort(&graph.visits, compare_visits);
    const struct visit *visits = graph.visits.items;
    for (size_t first = 0, i = 0; i < graph.visits.count; i++) {
        if (i + 1 < graph.visits.count && visits[i + 1].function == visits[i].function)
            continue;
        share_out(&graph, type, &visits[first], &visits[i]);
        first = i + 1;
    }
    array_free(&graph.visits);
    array_free(&graph.path);
    free(graph.vertices);
}
