/* unplanned.h: refuses the forms that parse, but that the planner cannot plan. */
#pragma once

#include "parser/ast.h"

Status unplanned_check(const AstSelect *select, Error *err);
