#include "runtime/coordinator/commit.h"

#include "runtime/stage_topics.h"

static Status send_dead_letters(Commit *commit, Task *task, const TaskEnvironment *environment,
                                Error *err)
{
    LogBatch *letters = &task->judge.letters.batch;
    if (letters->record_count == 0)
        return STATUS_OK;
    if (!commit->has_dead_letter_topic)
        TRY(topology_create_dead_letter_topic(environment->topology, environment->runtime, err));
    commit->has_dead_letter_topic = true;
    TRY(log_session_send(environment->session, letters, err));
    log_batch_clear(letters);
    return STATUS_OK;
}

/* Store by store. A stage lists each before those that feed it, so a crash never leaves a store
 * that has passed a change on to one that has lost it. */
static void gather_changelogs(Commit *commit, const Assignment *assignment, const Stage *stage)
{
    for (size_t store = 0; store < stage->stores.count; store++) {
        for (size_t i = 0; i < assignment->tasks.count; i++) {
            Task *task = assignment->tasks.items[i];
            if (task->stage != stage)
                continue;
            LogBatch *changes = state_sealed_batch(task->state, store);
            if (changes->record_count > 0)
                VECTOR_PUSH(&commit->changelogs, changes);
        }
    }
}

/* Kafka refuses an offset in a topic that has been deleted, and a transaction long waits for it.
 * The topic may only seem to be gone, so a task that has done any work still commits. */
static bool is_idle_on_lost_topic(const Task *task, const char *topic)
{
    const QueryCounters *work = &task->sealed_counters;
    if (work->records_in + work->records_out + work->bad_records > 0)
        return false;
    InputList inputs = stage_topic_inputs(task->stage);
    for (size_t i = 0; i < inputs.count; i++) {
        if (inputs.items[i].topic == topic) /* Mostly so, and far quicker among many topics. */
            return false;
    }
    return stage_topics_count_readers(task->environment->topology, topic) == 0;
}

static void gather(Commit *commit, Task *task)
{
    query_counters_add(&commit->counters, &task->sealed_counters);
    commit->finishes &= atomic_load(&task->finished);
    for (size_t i = 0; i < task->merge.input_count; i++) {
        const char *topic = task->merge.inputs[i].layout->topic;
        int32_t partition = task->merge.inputs[i].partition;
        SealedInput *sealed = &task->sealed_inputs[i];
        if (sealed->offset == LOG_NO_OFFSET || is_idle_on_lost_topic(task, topic))
            continue;
        VECTOR_PUSH(&commit->inputs,
                    (CommittedInput){topic, partition, sealed->offset, sealed->drained});
        VECTOR_PUSH(&commit->positions, (LogPosition){topic, partition, sealed->offset,
                                                      buffer_text(&sealed->bookmark)});
    }
}

Status commit_begin(Commit *commit, Assignment *assignment, const TaskEnvironment *environment,
                    Error *err)
{
    commit->counters = (QueryCounters){0};
    commit->finishes = environment->topology->is_batch;
    commit->inputs.count = 0;
    commit->positions.count = 0;
    commit->changelogs.count = 0;
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        TRY(send_dead_letters(commit, assignment->tasks.items[i], environment, err));
        gather(commit, assignment->tasks.items[i]);
    }
    if (environment->options->plan->purpose != PLAN_PERSISTENT)
        return STATUS_OK;

    for (size_t i = 0; i < environment->topology->stage_count; i++)
        gather_changelogs(commit, assignment, &environment->topology->stages[i]);
    commit->request = (LogCommit){commit->changelogs.items, commit->changelogs.count,
                                  commit->positions.items, commit->positions.count};
    TRY(log_session_begin_commit(environment->session, &commit->request, err));
    commit->in_progress = true;
    return STATUS_OK;
}

void commit_finish(Commit *commit, Assignment *assignment, Bulletin *bulletin)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        if (assignment->tasks.items[i]->state != NULL)
            state_publish(assignment->tasks.items[i]->state);
    }
    commit->in_progress = false;
    if (commit->finishes)
        bulletin_post_finished(bulletin);
    bulletin_post_commit(bulletin, commit->inputs.items, commit->inputs.count, &commit->counters,
                         commit->flushes_served);
}

void commit_free(Commit *commit)
{
    VECTOR_FREE(&commit->inputs);
    VECTOR_FREE(&commit->positions);
    VECTOR_FREE(&commit->changelogs);
}
