#include "transforms/passes.h"

Status optimize(Graph *graph, Error *error) {
    static Pass *const PIPELINE[] = {
        remove_dead_code, remove_no_ops,
        fold_transposes, // before folding would copy a transposed weight
        keep_compressed,  fold_constants,
        remove_no_ops, // those that folding has revealed
        merge_duplicates, fuse_quantization, fuse_activations, fuse_norms, fuse_attention,
        fold_transposes, // those that attention has added
        fuse_rotary,      fold_padding,      fold_affine,
    };
    for (int i = 0; i < COUNT_OF(PIPELINE); i++)
        TRY(PIPELINE[i](graph, error));
    return OVR_OK;
}
