/* A stream joins a stream, within a span of time. */
#include "base/clock.h"
#include "planner/clauses/join.h"
#include "planner/refusal.h"

/* Millions of years. It lets the join add its durations to any timestamp. */
#define LONGEST_DURATION_MS (INT64_MAX / 4)

static Status read_within(const AstJoin *written, PlanWithin *within, Error *err)
{
    const AstWithin *clause = &written->within;
    if (!clause->present)
        return refuse(err, written->span, "Add one before ON, as in WITHIN 1 HOUR.",
                      "a join of two streams needs a WITHIN clause");
    *within = (PlanWithin){clause->before.ms, clause->after.ms, 0, !clause->grace.present};
    if (clause->grace.present)
        within->grace_ms = clause->grace.ms;
    if (within->before_ms > LONGEST_DURATION_MS || within->after_ms > LONGEST_DURATION_MS ||
        within->grace_ms > LONGEST_DURATION_MS)
        return error_at(err, clause->span, "a duration in WITHIN is too long");
    int64_t span_ms = within->before_ms + within->after_ms;
    if (!clause->grace.present && span_ms < DAY_MS)
        within->grace_ms = DAY_MS - span_ms;
    return STATUS_OK;
}

/* Where the sides meet: a side that is already in the partitions of its key stays there. */
static Placement meeting_place(const Join *join)
{
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        if (join->sides[side]->placement.by_key)
            return join->sides[side]->placement;
    }
    return (Placement){.partitions = join->sides[JOIN_LEFT]->placement.partitions, .by_key = true};
}

Status join_streams(Join *join, Error *err)
{
    PlanWithin within;
    TRY(read_within(join->written, &within, err));
    TRY(join_key_stream(join, JOIN_LEFT, err));
    TRY(join_key_stream(join, JOIN_RIGHT, err));
    Placement placement = meeting_place(join);
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        relation_narrow(join->sides[side]);
        relation_place_exactly(join->sides[side], placement, join->keeps_unmatched[side]);
    }
    join_add_keyed_step(join, PLAN_STREAM_JOIN)->join.within = within;
    return STATUS_OK;
}
