#include "runtime/letters/address.h"

#include "runtime/formats/window_key.h"
#include "runtime/stage_topics.h"

/* Whether the step emits rows from its store as time passes, with no record to blame for them. */
static bool emits_stored_rows(const PlanNode *node)
{
    return node->kind == PLAN_STREAM_JOIN || node->kind == PLAN_PROCESSOR ||
           node->state_ttl_ms > 0 ||
           (node->kind == PLAN_AGGREGATE && node->aggregate.window.emit_final);
}

/* *task_count starts as the stage's, and becomes how many of those read the topic. */
static bool find_in_stage(const Stage *stage, const char *topic, LetterAddress *address,
                          int32_t *task_count)
{
    InputList inputs = stage_topic_inputs(stage);
    for (size_t i = 0; i < inputs.count; i++) {
        const StageInput *input = &inputs.items[i];
        if (strcmp(input->topic, topic) != 0)
            continue;
        *address = (LetterAddress){stage, input->node, input->topic, .task = input->first_task};
        if (stage->reads_topic_set)
            *task_count = input->partitions;
        return true;
    }
    for (size_t i = 0; i < stage->stores.count; i++) {
        const char *changelog = stage->stores.items[i].changelog_topic;
        if (emits_stored_rows(stage->store_nodes.items[i]) && strcmp(changelog, topic) == 0) {
            *address = (LetterAddress){stage, stage->store_nodes.items[i], changelog, 0, 0};
            return true;
        }
    }
    return false;
}

static Status find_step(const Letter *letter, const Topology *topology, const int32_t *task_counts,
                        LetterAddress *address, int32_t *task_count, Error *err)
{
    const Plan *plan = topology->plan;
    const char *topic = letter->notes[NOTE_TOPIC];
    if (topic == NULL && (plan->source_count > 1 || source_has_topic_set(plan->sources[0])))
        return error_set(err, ERROR_RECORD,
                         "it has no __streams.errors.topic header, and the query reads several");
    if (topic == NULL)
        topic = plan->sources[0]->topic;
    for (size_t i = 0; i < topology->stage_count; i++) {
        *task_count = task_counts[i];
        if (find_in_stage(&topology->stages[i], topic, address, task_count))
            return STATUS_OK;
    }
    return error_set(err, ERROR_RECORD, "it came from topic %s, which the query does not read",
                     topic);
}

static int32_t partition_for_key(const Source *source, Bytes key, int32_t task_count)
{
    Window window;
    if (key.data == NULL ||
        (source->window_kind != WINDOW_NONE && !window_key_split(source, &key, &window)))
        return 0;
    return log_partition_for_key(key, task_count);
}

Status letter_address(const Letter *letter, const Topology *topology, const int32_t *task_counts,
                      LetterAddress *address, Error *err)
{
    int32_t task_count;
    TRY(find_step(letter, topology, task_counts, address, &task_count, err));
    int64_t key_hash = letter_hash(letter->record.key);
    bool has_new_key = letter->notes[NOTE_OMITTED_BYTES] == NULL &&
                       letter_number(letter, NOTE_KEY_HASH, key_hash) != key_hash;
    int64_t partition = letter_number(letter, NOTE_PARTITION, -1);
    if (partition >= 0 && partition < task_count && !has_new_key)
        address->partition = (int32_t)partition;
    else if (address->node->kind == PLAN_SOURCE)
        address->partition =
            partition_for_key(address->node->source.source, letter->record.key, task_count);
    else if (task_count > 1)
        return error_set(err, ERROR_RECORD,
                         "an intermediate row must keep its key and its "
                         "__streams.errors.partition header");
    address->task += address->partition;
    return STATUS_OK;
}
