#include "runtime/task/replayer.h"

#include "base/check.h"
#include "runtime/letters/row_letter.h"
#include "runtime/operators/expiry.h"

/* A letter on its way back in. */
typedef struct Replayed {
    Suspect suspect;
    Origin origin;
    Row row;
    RecordHeaders headers;
    Operator *first_operator;
} Replayed;

void replayer_free(Replayer *replayer)
{
    VECTOR_FREE(&replayer->marks);
    arena_free(&replayer->scratch);
}

static Input *find_input(const Merge *merge, const PlanNode *node)
{
    for (size_t i = 0; i < merge->input_count; i++) {
        if (merge->inputs[i].layout->node == node)
            return &merge->inputs[i];
    }
    return NULL;
}

/* A join's ports are made after it, so the first operator of a node is the one that emits. */
static Operator *find_next_operator(const OperatorContext *context, const PlanNode *node)
{
    if (node->state_ttl_ms > 0)
        return expiry_find_letter_port(context, node);
    size_t i = 0;
    while (context->operators.items[i]->node != node)
        CHECK(++i < context->operators.count);
    return context->operators.items[i]->next;
}

static Origin read_origin(const Letter *letter, const Plan *plan)
{
    const char *topic = letter->notes[NOTE_SOURCE_TOPIC];
    Origin origin = {
        .partition = (int32_t)letter_number(letter, NOTE_SOURCE_PARTITION, 0),
        .offset = letter_number(letter, NOTE_SOURCE_OFFSET, LOG_NO_OFFSET),
    };
    while (origin.source < plan->source_count &&
           (topic == NULL || strcmp(plan->sources[origin.source]->topic, topic) != 0))
        origin.source++;
    return origin;
}

static Status read_record(Replayer *replayer, Input *input, const Letter *letter,
                          Replayed *replayed, Error *err)
{
    Suspect *suspect = &replayed->suspect;
    LogRecord record = letter->record;
    record.offset = suspect->offset;
    replayed->origin = (Origin){input->layout->source, input->partition, suspect->offset};
    Value *columns = ARENA_ARRAY(&replayer->scratch, Value, suspect->node->schema.count);
    replayed->headers = (RecordHeaders){letter->headers, letter->header_count};
    return input_decode(input, &record, &replayed->headers, &replayer->scratch, columns,
                        &replayed->row, err);
}

static Status read_letter(Replayer *replayer, const AddressedLetter *addressed, Replayed *replayed,
                          Error *err)
{
    const OperatorContext *context = replayer->merge->context;
    const Letter *letter = &addressed->letter;
    const LetterAddress *address = &addressed->address;
    int64_t attempts = letter_number(letter, NOTE_ATTEMPTS, 1);
    replayed->suspect = (Suspect){
        .node = address->node,
        .topic = address->topic,
        .partition = address->partition,
        .offset = letter_number(letter, NOTE_OFFSET, LOG_NO_OFFSET),
        .record = &letter->record,
        .headers = letter->headers,
        .header_count = letter->header_count,
        .earlier_attempts = attempts > 0 && attempts < INT32_MAX ? attempts : 1,
    };
    Input *input = find_input(replayer->merge, address->node);
    replayed->first_operator =
        input != NULL ? input->first_operator : find_next_operator(context, address->node);
    if (input != NULL && input->codec != NULL)
        return read_record(replayer, input, letter, replayed, err);

    replayed->origin = read_origin(letter, context->plan);
    replayed->suspect.origin = input != NULL ? &replayed->origin : NULL;
    TRY(row_letter_read(letter, address->node, &replayer->scratch, &replayed->row, err));
    replayed->suspect.record = NULL;
    return STATUS_OK;
}

static Status push_letter(Replayer *replayer, const AddressedLetter *addressed, Replayed *replayed,
                          Error *err)
{
    OperatorContext *context = replayer->merge->context;
    const PlanNode *node = addressed->address.node;
    if (read_letter(replayer, addressed, replayed, err) != STATUS_OK)
        return fault_raise(context, FAULT_DESERIALIZATION, node, err);
    if (replayed->row.no_key && node->is_table && node->kind == PLAN_SOURCE) {
        error_fill(err, ERROR_RECORD, (Span){0}, "key: a table's record needs one");
        return fault_raise(context, FAULT_DESERIALIZATION, node, err);
    }
    replayed->suspect.row = &replayed->row;
    context->origin = &replayed->origin;
    context->record = &addressed->letter.record;
    context->headers = &replayed->headers;
    Status status =
        guard_push(replayer->merge->guard, replayed->first_operator, &replayed->row, false, err);
    context->origin = NULL;
    context->headers = NULL;
    return status;
}

static Status take_letter(Replayer *replayer, Delivery *delivery, const AddressedLetter *addressed,
                          bool *taken, Error *err)
{
    OperatorContext *context = replayer->merge->context;
    uint64_t late_before = context->counters.late_rows;
    Replayed replayed = {0};
    arena_reset(&replayer->scratch);
    Status status = push_letter(replayer, addressed, &replayed, err);
    if (status != STATUS_OK && !context->faulted)
        return STATUS_ERROR;
    *taken = status == STATUS_OK ||
             judge_replayed(replayer->merge->guard->judge, &replayed.suspect) == VERDICT_GO_ON;
    arena_reset(&context->scratch);
    if (*taken) {
        delivery->taken++;
        delivery->returned += status != STATUS_OK;
        delivery->late += context->counters.late_rows != late_before;
        replay_marks_advance(&replayer->marks, &delivery->from, addressed->offset + 1);
    }
    return STATUS_OK;
}

static bool is_due(const Replayer *replayer, const Delivery *delivery,
                   const AddressedLetter *letter)
{
    const Guard *guard = replayer->merge->guard;
    return letter->address.stage == guard->stage && letter->address.task == guard->partition &&
           letter->offset >= replay_marks_next(&replayer->marks, &delivery->from);
}

Status replayer_run(Replayer *replayer, size_t most_steps, size_t *steps, Error *err)
{
    Delivery *delivery = atomic_load(&replayer->delivery);
    for (*steps = 0; replayer->next_index < delivery->letters.count; replayer->next_index++) {
        const AddressedLetter *letter = &delivery->letters.items[replayer->next_index];
        if (!is_due(replayer, delivery, letter))
            continue;
        bool taken = false;
        if (*steps < most_steps)
            TRY(take_letter(replayer, delivery, letter, &taken, err));
        if (!taken)
            return STATUS_OK;
        ++*steps;
    }
    replay_marks_advance(&replayer->marks, &delivery->from, delivery->next_offset);
    replayer->is_through = true;
    return STATUS_OK;
}

void replayer_seal(Replayer *replayer)
{
    if (!replayer->is_through)
        return;
    replayer->is_through = false;
    replayer->next_index = 0;
    atomic_store(&replayer->delivery, NULL);
}
