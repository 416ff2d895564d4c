/* handlers.h: what runs each kind of statement. dispatch.c holds the table. */
#pragma once

#include "server/statements/execution.h"

typedef Status StatementHandler(Execution *execution, Error *err);

/* create.c */
StatementHandler run_create_source;
StatementHandler run_create_as_select;

/* create_topic.c */
StatementHandler run_create_topic;

/* drop.c */
StatementHandler run_drop_source;
StatementHandler run_terminate;

/* insert.c */
StatementHandler run_insert_values;

/* show.c */
StatementHandler run_show_topics;
StatementHandler run_show_functions;
StatementHandler run_show_properties;
StatementHandler run_describe_function;

/* show_sources.c */
StatementHandler run_show_sources;
StatementHandler run_describe_source;
StatementHandler run_describe_sources;

/* show_queries.c */
StatementHandler run_show_queries;
StatementHandler run_explain_query;
StatementHandler run_explain_statement;
