/* The `coverage` key of JSON documents. docs/reference.md describes it. */
#ifndef PROF_FORMATS_COVERAGE_JSON_H
#define PROF_FORMATS_COVERAGE_JSON_H

#include "coverage/sides.h"
#include "formats/json_parts.h"

/* Lists the parts that any of `types` lacks, with amounts in the unit of `type`. */
void coverage_json_put(json_t *root, const struct report *report, enum type_id type,
                       uint32_t types);

/* The means of one side's runs. */
void coverage_json_put_side(json_t *object, const struct paired_coverage *paired, enum side side);

#endif
