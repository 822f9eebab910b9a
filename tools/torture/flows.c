/* Acts of graphs and pipelines. */
#include "acts.h"
#include "delays.h"

enum { MOST_NODES = 16, MOST_IN_FLIGHT = 8, MOST_STAGES = 4, FAILURE = -EPROTO };

struct node {
    struct scope scope;
    struct node *before[2];
    bool fails, ran;
};

static bool is_blocked(const struct node *node)
{
    for (size_t i = 0; i < COUNT_OF(node->before); i++)
        if (node->before[i] && (!node->before[i]->ran || node->before[i]->fails))
            return true;
    return false;
}

static int run_node(void *arg)
{
    struct node *node = arg;
    CHECK(!node->ran && !is_blocked(node));
    if (one_in(&node->scope.dice, 8))
        delay(&node->scope.dice);
    perform_acts(&node->scope);
    node->ran = true;
    return node->fails ? FAILURE : 0;
}

static bool add_node(struct scope *scope, filch_graph *graph, struct node *nodes, unsigned index)
{
    dice *d = &scope->dice;
    nodes[index].fails = one_in(d, 24);
    if (!GRANTED(filch_graph_add_node(graph, run_node, &nodes[index], "node", nullptr)))
        return false;
    for (size_t i = 0; index > 0 && i < COUNT_OF(nodes->before); i++) {
        unsigned before = below(d, index);
        if (one_in(d, 2) && GRANTED(filch_graph_add_edge(graph, before, index)))
            nodes[index].before[i] = &nodes[before];
    }
    return true;
}

void act_graph(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    filch_graph *graph;
    if (!GRANTED(filch_graph_create(scope_name_pool(scope, pool), &graph)))
        return;
    struct node nodes[MOST_NODES];
    unsigned count = 0;
    for (unsigned wanted = magnitude(&scope->dice, 4); count < wanted; count++) {
        nodes[count] = (struct node){.scope = scope_for_run(scope, pool)};
        nodes[count].scope.may_be_cancelled |= this_round.plan.runs_short;
        if (!add_node(scope, graph, nodes, count))
            break;
    }
    for (unsigned runs = magnitude(&scope->dice, 1); runs > 0; runs--) {
        int error = filch_graph_run(graph);
        /* A node's failure hides a cancellation or a lack of memory. */
        bool may_stop = scope->may_be_cancelled || this_round.plan.runs_short;
        bool is_whole = error == FAILURE ? !may_stop : completed(scope, error);
        for (unsigned i = count; i-- > 0;) {
            CHECK(!is_whole || nodes[i].ran != is_blocked(&nodes[i]));
            CHECK(error || !nodes[i].fails);
            nodes[i].ran = false;
        }
    }
    filch_graph_destroy(graph);
}

struct item {
    unsigned number, stages_passed;
    bool is_in_flight;
};

struct line {
    struct scope scope; /* for one stage's work on the first item */
    unsigned stage_count, limit, wanted, failing_item;
    unsigned made, dropped;
    tally finished;
    struct item ring[MOST_IN_FLIGHT];
};

struct station {
    struct line *line;
    unsigned place, served;
    bool is_parallel;
};

static int make_item(void *ctx, void **made)
{
    struct line *line = ((struct station *)ctx)->line;
    if (line->made == line->wanted)
        return FILCH_PIPELINE_END;
    struct item *item = *made = &line->ring[line->made % line->limit];
    CHECK(!item->is_in_flight);
    *item = (struct item){line->made++, 1, true};
    return 0;
}

static int work_on_item(void *ctx, void **given)
{
    struct station *station = ctx;
    struct line *line = station->line;
    struct item *item = *given;
    CHECK(item->is_in_flight && item->stages_passed++ == station->place);
    CHECK(station->is_parallel || item->number == station->served++);
    dice d = {this_round.plan.seed + (uint64_t)item->number * MOST_STAGES + station->place};
    if (one_in(&d, 16))
        delay(&d);
    if (station->place == 1 && item->number == 0)
        perform_acts(&line->scope);
    if (station->place == 1 && item->number == line->failing_item)
        return FAILURE;
    if (item->stages_passed == line->stage_count) {
        item->is_in_flight = false;
        tally_add(&line->finished, 1);
    }
    return 0;
}

static void drop_item(void *ctx, void *given)
{
    struct item *item = given;
    CHECK(item->is_in_flight);
    item->is_in_flight = false;
    ((struct station *)ctx)->line->dropped++;
}

void act_pipeline(struct scope *scope)
{
    dice *d = &scope->dice;
    unsigned pool = scope_pick_pool(scope);
    struct line line = {.scope = scope_for_run(scope, pool)};
    line.stage_count = 2 + below(d, MOST_STAGES - 1);
    line.limit = magnitude(d, 3);
    line.wanted = magnitude(d, 6);
    line.failing_item = below(d, UINT64_C(6) * line.wanted);
    /* A stage's failure, or a lack of memory, cancels the work of the others. */
    line.scope.may_be_cancelled |= line.failing_item < line.wanted || this_round.plan.runs_short;
    struct station stations[MOST_STAGES];
    filch_stage stages[MOST_STAGES];
    for (unsigned i = 0; i < line.stage_count; i++) {
        stations[i] = (struct station){&line, i, 0, i > 0 && one_in(d, 2)};
        stages[i] = (filch_stage){i ? work_on_item : make_item, &stations[i],
                                  stations[i].is_parallel, drop_item};
    }

    int error = filch_pipeline(scope_name_pool(scope, pool), stages, line.stage_count,
                               &(filch_pipeline_options){.limit = line.limit});
    CHECK(line.made == tally_get(&line.finished) + line.dropped);
    if (error == FAILURE)
        CHECK(line.failing_item < line.made);
    else if (completed(scope, error))
        CHECK(tally_get(&line.finished) == line.wanted);
}
