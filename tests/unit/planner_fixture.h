/* planner_fixture.h: a catalog and a pretend log for the planner's tests. Every plan that it
 * returns has been checked against the rules of plan.h. */
#pragma once

#include "planner/planner.h"
#include "tests/unit/unit.h"

/* The catalog starts with these, all with JSON values and, unless noted, 4 partitions:
 *
 *   STREAM CLICKS (ID INT KEY, PAGE STRING, VISITOR INT, MS BIGINT, TAGS ARRAY<STRING>)
 *   TABLE  PEOPLE (ID INT PRIMARY KEY, NAME STRING, CITY INT)
 *   TABLE  CITIES (CODE INT PRIMARY KEY, TITLE STRING), 2 partitions
 *   TABLE  BADGES (HOLDER INT PRIMARY KEY, BADGE STRING), JSON keys
 *   TABLE  STOCK  (SHOP STRING PRIMARY KEY, ITEM BIGINT PRIMARY KEY, N INT), JSON keys
 *
 * The log holds only the topic 'existing', with 7 partitions and 3 replicas. */
typedef struct PlannerFixture {
    Arena arena;
    Planner planner;
    VECTOR(const Source *) sources;
    Error err;
    const Plan *plan;         /* Of the latest query. */
    const char *resolved_sql; /* Of the latest CREATE. */
    InsertPlan insert;
} PlannerFixture;

extern PlannerFixture planning;

void planning_setup(void);
void planning_teardown(void);

/* Plans any statement. CREATE on a topic adds to the catalog. The syntax tree is freed at once. */
Status planning_try(const char *sql);
const Plan *planning_plan(const char *sql);

/* These texts last until teardown. */
const char *plan_steps_text(const Plan *plan);
const char *schema_text(Schema schema);

/* The ids from the leftmost source to the root: "source-1 project-1 sink-1". */
const char *plan_spine_text(const Plan *plan);

const PlanNode *plan_find_node(const Plan *plan, const char *id);
