#include "devices/gna/unrolling.h"

#include "transforms/support.h"

Status gna_add_slice(Graph *graph, Node *before, Value *whole, int64_t axis, int64_t first,
                     int64_t count, Value **part, Error *error) {
    int64_t bounds[] = {first, first + count, 1, axis};
    Value *inputs[1 + COUNT_OF(bounds)] = {whole};
    for (int i = 0; i < COUNT_OF(bounds); i++)
        TRY(add_constant_copy(graph, before, OVR_I64, (Tensor){OVR_I64, SHAPE(1), &bounds[i]},
                              &inputs[1 + i], error));
    Node *slice;
    TRY(graph_add_op(graph, before, "Slice", inputs, COUNT_OF(inputs), &slice, error));
    *part = slice->outputs;
    return OVR_OK;
}
