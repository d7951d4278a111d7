#include "transforms/passes.h"

Status optimize(Graph *graph, Error *error) {
    static Pass *const PIPELINE[] = {
        remove_dead_code,
        remove_no_ops,
        fold_constants,
        merge_duplicates,
    };
    for (int i = 0; i < COUNT_OF(PIPELINE); i++)
        TRY(PIPELINE[i](graph, error));
    return OVR_OK;
}
