#include "devices/gna/unrolling.h"

#include "transforms/support.h"

Status gna_add_integers(Graph *graph, Node *before, ElementType type, Shape shape,
                        const int64_t *numbers, Value **value, Error *error) {
    Tensor elements;
    TRY(add_blank_constant(graph, before, type, shape, &elements, value, error));
    const Tensor given = {OVR_I64, shape, (void *)numbers};
    tensor_copy(&elements, 0, &given, 0, tensor_count(&given));
    return OVR_OK;
}

Status gna_add_slice(Graph *graph, Node *before, Value *whole, int64_t axis, int64_t first,
                     int64_t count, Value **part, Error *error) {
    const int64_t bounds[] = {first, first + count, 1, axis};
    Value *inputs[1 + COUNT_OF(bounds)] = {whole};
    for (int i = 0; i < COUNT_OF(bounds); i++)
        TRY(gna_add_integers(graph, before, OVR_I64, SHAPE(1), &bounds[i], &inputs[1 + i], error));
    Node *slice;
    TRY(graph_add_op(graph, before, "Slice", inputs, COUNT_OF(inputs), &slice, error));
    *part = slice->outputs;
    return OVR_OK;
}
