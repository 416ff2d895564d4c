#include "runtime/letters/marks.h"

static ReplayMark *find(const ReplayMarks *marks, uint32_t topic_hash, int32_t partition)
{
    for (size_t i = 0; i < marks->count; i++) {
        if (marks->items[i].topic_hash == topic_hash && marks->items[i].partition == partition)
            return &marks->items[i];
    }
    return NULL;
}

static bool is_of_deleted_topic(const ReplayMark *mark, const LetterPartition *letters)
{
    return mark->next_offset > letters->end_offset ||
           (letters->first_hash != 0 && letters->first_hash != mark->first_hash);
}

int64_t replay_marks_next(const ReplayMarks *marks, const LetterPartition *letters)
{
    const ReplayMark *mark = find(marks, letters->topic_hash, letters->partition);
    return mark == NULL || is_of_deleted_topic(mark, letters) ? 0 : mark->next_offset;
}

bool replay_marks_reserve(ReplayMarks *marks, const LetterPartition *letters)
{
    if (find(marks, letters->topic_hash, letters->partition) != NULL)
        return false;
    VECTOR_PUSH(marks, (ReplayMark){letters->topic_hash, letters->partition, 0, 0});
    return true;
}

void replay_marks_advance(ReplayMarks *marks, const LetterPartition *letters, int64_t next_offset)
{
    if (next_offset <= replay_marks_next(marks, letters))
        return;
    ReplayMark advanced = {letters->topic_hash, letters->partition, letters->first_hash,
                           next_offset};
    ReplayMark *mark = find(marks, letters->topic_hash, letters->partition);
    if (mark != NULL)
        *mark = advanced;
    else
        VECTOR_PUSH(marks, advanced);
}

void replay_marks_merge(ReplayMarks *marks, const ReplayMark *others, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ReplayMark *mark = find(marks, others[i].topic_hash, others[i].partition);
        if (mark == NULL)
            VECTOR_PUSH(marks, others[i]);
        else if (others[i].next_offset > mark->next_offset)
            *mark = others[i];
    }
}
