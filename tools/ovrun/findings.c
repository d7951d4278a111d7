#include "tools/ovrun/findings.h"

Status findings_make(Run *run, const Labels *labels, Findings *findings, Error *error) {
    *findings = (Findings){0};
    TRY(detections_find(run, labels, &findings->detections, error));
    if (findings->detections.present)
        return OVR_OK;
    REQUIRE(!run->options.draw, error,
            "--draw needs a detector: a model that ends in DetectionOutput, or has an output "
            "named \"boxes\" with scores");
    return rank_outputs(run, labels, &findings->rankings, error);
}
