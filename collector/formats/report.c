#include "formats/report.h"

#include <math.h>

#include "analysis/fold.h"

struct selection *report_selection(const struct report *report)
{
    return selection_new_from(report->profile, report->query, &report->findings->groundwork);
}

struct fold *report_fold(const struct report *report)
{
    const struct selection *known = report->findings->selection;
    return known->type == report->query->type
               ? fold_new_from(report->profile, known, report->query->group_by)
               : fold_new(report->profile, report->query);
}

double report_error(const struct report *report, const struct fold *fold, const struct cost *part)
{
    double error = selection_error(fold->type, part, &fold->whole);
    return findings_error(report->findings, fold->type, part->weight,
                          hypot(error, sqrt(fold->unseen_variance)));
}
