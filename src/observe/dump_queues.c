/* What is queued, with like tasks counted together. */
#include "observe/dump.h"

enum { MOST_KINDS = 20, MOST_EXAMINED = 10000 };

struct survey {
    uint64_t examined, listed, others;
    size_t kinds;
    struct kind_of_task {
        struct likeness likeness;
        uint64_t count;
    } found[MOST_KINDS];
};

static bool are_alike(const struct likeness *a, const struct likeness *b)
{
    return a->function == b->function && a->group == b->group && a->rank == b->rank &&
           strncmp(a->name, b->name, sizeof a->name) == 0;
}

static void add(struct survey *survey, const struct likeness *likeness)
{
    survey->listed++;
    for (struct kind_of_task *kind = survey->found; kind < survey->found + survey->kinds; kind++) {
        if (are_alike(&kind->likeness, likeness)) {
            kind->likeness.future = nullptr;
            kind->count++;
            return;
        }
    }
    if (survey->kinds < MOST_KINDS)
        survey->found[survey->kinds++] = (struct kind_of_task){*likeness, 1};
    else
        survey->others++;
}

/* The record may have gone to a new job with the same tag meanwhile, so two looks must agree. */
static void examine_job(struct survey *survey, const struct task *job, const void *tag)
{
    if (task_state(job) != tag)
        return;
    struct likeness first = likeness_of_job(job, true);
    if (task_state(job) != tag)
        return;
    struct likeness second = first.name[0] ? likeness_of_job(job, true) : first;
    if (are_alike(&first, &second) && task_state(job) == tag)
        add(survey, &first);
}

static bool examine(struct entry task, void *context)
{
    struct survey *survey = context;
    if (survey->examined == MOST_EXAMINED)
        return true;
    survey->examined++;
    if (entry_has_record(task))
        examine_job(survey, entry_task(task), task.arg);
    else
        add(survey, &(struct likeness){.function = task.code});
    return false;
}

static void take_survey(struct survey *survey, struct scheduler *scheduler)
{
    unsigned section = read_section_begin_in_handler();
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++)
        deque_find(&worker_at(scheduler, i)->deque, &WHOLE_QUEUE, examine, survey);
    for (unsigned i = 0; i < table_count(&scheduler->producers); i++)
        for (size_t rank = 0; rank < PRIORITIES; rank++)
            lane_find(&producer_at(scheduler, i)->lanes[rank], &WHOLE_QUEUE, examine, survey);
    read_section_end(section);
}

void dump_queues(struct output *out, struct scheduler *scheduler, uint64_t queued)
{
    struct survey survey = {};
    take_survey(&survey, scheduler);
    put(out, queued || survey.listed ? "  queued:\n" : "  queued: nothing\n");
    for (size_t i = 0; i < survey.kinds; i++) {
        put_count(out, "    ", survey.found[i].count, " x ");
        put_likeness(out, &survey.found[i].likeness);
        put(out, "\n");
    }
    if (survey.others)
        put_count(out, "    ", survey.others, " of other kinds\n");
    if (queued > survey.listed)
        put_count(out, "    ", queued - survey.listed,
                  survey.examined == MOST_EXAMINED
                      ? " more, not examined\n"
                      : " delayed, over a group's limit, or on the way to a worker\n");
    size_t periodic = atomic_load_explicit(&scheduler->periodic_timers, memory_order_relaxed);
    if (periodic)
        put_count(out, "  periodic timers: ", periodic, "\n");
}
