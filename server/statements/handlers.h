/* handlers.h: what runs each kind of statement. dispatch.c holds the table. */
#pragma once

#include "server/statements/execution.h"

typedef Status StatementHandler(Execution *execution, Error *err);

/* alter.c */
StatementHandler run_alter_source;

/* alter_topic.c */
StatementHandler run_alter_topic;

/* assert.c */
StatementHandler run_assert_topic;
StatementHandler run_assert_schema;

/* create.c */
StatementHandler run_create_source;
/* As run_create_source, whether or not the name is taken. */
StatementHandler create_or_replace_source;
StatementHandler run_create_as_select;
StatementHandler run_insert_select;

/* create_topic.c */
StatementHandler run_create_topic;

/* dead_letters.c */
StatementHandler run_show_dead_letters;
StatementHandler run_replay_dead_letters;

/* drop.c */
StatementHandler run_drop_source;
StatementHandler run_terminate;

/* drop_topic.c */
StatementHandler run_drop_topic;

/* functions.c */
StatementHandler run_create_function;
StatementHandler run_drop_function;
StatementHandler run_show_functions;
StatementHandler run_describe_function;

/* insert.c */
StatementHandler run_delete;
StatementHandler run_insert_values;

/* pause.c */
StatementHandler run_pause_or_resume;

/* session.c */
StatementHandler run_set;
StatementHandler run_define;
StatementHandler run_undefine;
StatementHandler run_show_variables;

/* types.c */
StatementHandler run_create_type;
StatementHandler run_drop_type;
StatementHandler run_show_types;

/* show.c */
StatementHandler run_show_properties;

/* show_groups.c */
StatementHandler run_show_consumer_groups;
StatementHandler run_show_lag;

/* show_topics.c */
StatementHandler run_show_topics;
StatementHandler run_describe_topic;

/* show_sources.c */
StatementHandler run_show_sources;
StatementHandler run_describe_source;
StatementHandler run_describe_sources;

/* show_queries.c */
StatementHandler run_show_queries;
StatementHandler run_explain_query;
StatementHandler run_explain_statement;
