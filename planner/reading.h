/* reading.h: the properties with which a declaration says what it reads: a list or a pattern of
 * topics, where they start and end, and columns that are taken from a sample. */
#pragma once

#include "planner/planner.h"
#include "planner/properties.h"

Status reading_check_topic_name(const char *topic, Span span, Error *err);

/* Gives the source its `topic_set` and `topic`, if the properties ask for several topics. */
Status reading_choose_topic_set(const Properties *properties, Arena *arena, Source *source,
                                Error *err);

/* Such a source has as many partitions as its widest topic, unless PARTITIONS says otherwise. That
 * is how many its queries' state and sinks get. */
Status reading_shape_topic_set(const Planner *planner, const Properties *properties, Source *source,
                               Error *err);

/* Notes START_OFFSET and END_OFFSET as they are written. */
Status reading_choose_bounds(const Properties *properties, Arena *arena, Source *source,
                             Error *err);

/* For INFER_SCHEMA: adds the value columns that a sample has and the statement has not. */
Status reading_sample_columns(const Planner *planner, const Properties *properties, Arena *arena,
                              Source *source, Error *err);
