// Layers that rearrange, cut, join or generate tensors.
#include "ir_reader/legacy/records.h"
#include "ir_reader/legacy/translation.h"

#include <string.h>

static Value *copy(Translation *t) {
    return t->in[0];
}

static Value *integer_list(Translation *t, const char *name) {
    const Ints list = attr_ints(t->attributes, attr_required(t->attributes, name));
    return integers(t, list.items, list.count);
}

// The declared shape is the target, since an FP16 file cannot hold a size such as 3249. `hints`
// only say which dimensions are copied or inferred when the input is reshaped.
static Value *reshape_with_hints(Translation *t, const Tensor *hints) {
    const Shape *data = &t->in[0]->shape;
    Shape target = t->shape;
    if (!require(t, shape_count(data) == shape_count(&target), "it cannot turn %s into %s",
                 shape_text(data).text, shape_text(&target).text))
        return NULL;
    const bool has_hints = hints->data && tensor_count(hints) == target.rank;
    bool infers = false;
    for (int axis = 0; axis < target.rank; axis++) {
        const int64_t hint = has_hints ? tensor_get_int(hints, axis) : 1;
        if (hint == -1 && !infers)
            target.dims[axis] = -1;
        else if ((hint == 0 || axis == 0) && axis < data->rank &&
                 data->dims[axis] == target.dims[axis])
            target.dims[axis] = 0;
        infers |= hint == -1;
    }
    return APPLY(t, "Reshape-1 special_zero=true", t->in[0], integers(t, target.dims, target.rank));
}

static Value *reshape(Translation *t) {
    const Ints dims = attr_ints(t->attributes, "dim");
    const Tensor hints = t->in_count == 2
                             ? value_tensor(t->in[1])
                             : (Tensor){OVR_I64, SHAPE(dims.count), (void *)dims.items};
    return reshape_with_hints(t, &hints);
}

static Value *flatten(Translation *t) {
    const int64_t first = attr_int(t->attributes, "axis", 0);
    int64_t hints[MAX_RANK];
    for (int axis = 0; axis < t->shape.rank; axis++)
        hints[axis] = axis < first ? 0 : axis == first ? -1 : 1;
    return reshape_with_hints(t, &(Tensor){OVR_I64, SHAPE(t->shape.rank), hints});
}

static Value *permute(Translation *t) {
    return APPLY(t, "Transpose-1", t->in[0], integer_list(t, "order"));
}

static Value *tile(Translation *t) {
    AttributeReader *attributes = t->attributes;
    const int rank = t->in[0]->shape.rank;
    const int tiled =
        checked_axis(t, attr_int(attributes, attr_required(attributes, "axis"), 0), rank);
    const int64_t tiles = attr_int_from(attributes, attr_required(attributes, "tiles"), 1, 1);
    int64_t repeats[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        repeats[axis] = axis == tiled ? tiles : 1;
    return APPLY(t, "Tile-1", t->in[0], integers(t, repeats, rank));
}

// The lengths are only in the outputs' dims.
static Value *split(Translation *t) {
    const int axis = checked_axis(t, attr_int(t->attributes, "axis", 1), t->in[0]->shape.rank);
    int64_t *lengths =
        emitter_has(t->emitter, ARENA_NEW(t->reading->scratch, int64_t, t->out_count));
    for (int i = 0; lengths && i < t->out_count; i++)
        lengths[i] = axis < t->layer->outputs[i].rank ? t->layer->outputs[i].dims[axis] : 0;
    if (!lengths)
        return NULL;
    Value *along = emit_index(t->emitter, axis);
    return APPLY(t, "VariadicSplit-1", t->in[0], along, integers(t, lengths, t->out_count));
}

typedef struct {
    bool is_cut[MAX_RANK];
    int64_t offsets[MAX_RANK];
} Cuts;

static void add_cut(Translation *t, Cuts *cuts, int64_t given_axis, int64_t offset) {
    const int axis = checked_axis(t, given_axis, t->in[0]->shape.rank);
    cuts->is_cut[axis] = true;
    cuts->offsets[axis] = offset;
}

// The first files have an element for each axis, and later ones have lists.
static void read_cuts(Translation *t, Cuts *cuts) {
    AttributeReader *attributes = t->attributes;
    const Ints axes = attr_ints(attributes, "axis");
    const Ints offsets =
        attr_ints(attributes, attr_has(attributes, "crop_begin") ? "crop_begin" : "offset");
    if (require(t, axes.count == offsets.count, "it needs an offset for each axis"))
        for (int i = 0; i < axes.count; i++)
            add_cut(t, cuts, axes.items[i], offsets.items[i]);
    FOR_EACH_CHILD (entry, legacy_data(t->layer->old_form), "crop") {
        if (t->emitter->status != OVR_OK)
            return;
        AttributeReader reader = element_reader(entry, t->emitter->error);
        const int64_t axis = attr_int(&reader, "axis", 0), offset = attr_int(&reader, "offset", 0);
        emitter_note(t->emitter, element_status(entry, &reader));
        add_cut(t, cuts, axis, offset);
    }
}

// The part has the size of a second input, or ends before a margin, or has a fixed size.
static Value *cut(Translation *t, Value *value, int axis, int64_t offset) {
    const int64_t end = offset + t->shape.dims[axis], margin = t->in[0]->shape.dims[axis] - end;
    if (t->in_count == 2) {
        Value *begin = integers(t, &offset, 1), *step = axis_range(t, 1, 2);
        Value *stop = emit_add(t->emitter, begin, dims_of(t, t->in[1], axis, axis + 1));
        return APPLY(t, "Slice-8", value, begin, stop, step, axis_range(t, axis, axis + 1));
    }
    if (attr_has(t->attributes, "crop_end"))
        return emit_slice(t->emitter, value, axis, offset, margin ? -margin : INT64_MAX);
    return offset || margin ? emit_slice(t->emitter, value, axis, offset, end) : value;
}

static Value *crop(Translation *t) {
    const Shape *data = &t->in[0]->shape;
    Cuts cuts = {0};
    read_cuts(t, &cuts);
    Value *part = t->in[0];
    for (int axis = 0; axis < data->rank; axis++) {
        const int64_t offset = cuts.offsets[axis];
        const bool lies_within = t->shape.rank == data->rank && offset >= 0 &&
                                 offset <= data->dims[axis] - t->shape.dims[axis];
        if (cuts.is_cut[axis] && require(t, lies_within, "its output of %s does not lie within %s",
                                         shape_text(&t->shape).text, shape_text(data).text))
            part = cut(t, part, axis, offset);
    }
    return part;
}

// With a value for each bound, as OpenVINO wants all masks to be equally long. `off` is what the
// old file says for a 0 of today.
static const char *slice_mask(Translation *t, const char *name, bool off) {
    const Ints given = attr_ints(t->attributes, name);
    Shape mask = {.rank = (int)min_i64(shape_count(&t->in[1]->shape), MAX_RANK)};
    for (int i = 0; i < given.count && i < mask.rank; i++)
        mask.dims[i] = (given.items[i] != 0) != off;
    return TEXT(t, "%s=%s", name, shape_list_text(&mask).text);
}

static Value *strided_slice(Translation *t) {
    return apply(t,
                 TEXT(t, "StridedSlice-1 %s %s %s %s %s", slice_mask(t, "begin_mask", 1),
                      slice_mask(t, "end_mask", 1), slice_mask(t, "new_axis_mask", 0),
                      slice_mask(t, "shrink_axis_mask", 0), slice_mask(t, "ellipsis_mask", 0)),
                 t->in, t->in_count);
}

static Value *pad(Translation *t) {
    Value *begin = integer_list(t, "pads_begin"), *end = integer_list(t, "pads_end");
    Value *value = number_as(t, t->type, attr_float(t->attributes, "pad_value", 0));
    const bool is_constant =
        strcmp(attr_text(t->attributes, "pad_mode", "constant"), "constant") == 0;
    return apply(t, t->form->op, (Value *[]){t->in[0], begin, end, value}, 3 + is_constant);
}

// The axis, which is an input today, goes last.
static Value *along_axis(Translation *t) {
    Value *inputs[4];
    memcpy(inputs, t->in, t->in_count * sizeof *inputs);
    inputs[t->in_count] = emit_index(t->emitter, attr_int(t->attributes, "axis", 0));
    return apply(t, t->form->op, inputs, t->in_count + 1);
}

static Value *fill(Translation *t) {
    return filled_to(t, t->in[1], t->in[0]);
}

static Value *range(Translation *t) {
    return apply(t, TEXT(t, "Range-4 output_type=%s", type_name(t->type)), t->in, 3);
}

static Value *one_hot(Translation *t) {
    AttributeReader *attributes = t->attributes;
    Value *depth =
        emit_index(t->emitter, attr_int(attributes, attr_required(attributes, "depth"), 1));
    Value *on = number_as(t, t->type, attr_float(attributes, "on_value", 1));
    Value *off = number_as(t, t->type, attr_float(attributes, "off_value", 0));
    return APPLY(t, "OneHot-1 axis=$|-1", t->in[0], depth, on, off);
}

const LayerForm MOVEMENT_FORMS[] = {
    {"Concat", "o+", "Concat-1 axis=$|1"},
    {"Reshape", ".?i", NULL, reshape},
    {"Flatten", ".", NULL, flatten},
    {"Permute", ".", NULL, permute},
    {"Copy", ".", NULL, copy},
    {"Squeeze", ".i", "Squeeze-1"},
    {"Unsqueeze", ".i", "Unsqueeze-1"},
    {"Tile", ".", NULL, tile},
    {"Split", ".", NULL, split},
    {"Slice", ".", NULL, split},
    {"Crop", ".?.", NULL, crop},
    {"StridedSlice", ".ii?i", NULL, strided_slice},
    {"Pad", "o", "Pad-1 pad_mode=$|constant", pad},
    {"Gather", ".i", "Gather-8 batch_dims=0", along_axis},
    {"ScatterUpdate", "oio", "ScatterElementsUpdate-3", along_axis},
    {"ReverseSequence", ".i", "ReverseSequence-1 batch_axis=$|0 seq_axis=$|1"},
    {"ShuffleChannels", ".", "ShuffleChannels-3 axis=$|1 group=$|1"},
    {"DepthToSpace", ".", "DepthToSpace-1 block_size=$|1 mode=$|blocks_first"},
    {"SpaceToDepth", ".", "SpaceToDepth-1 block_size=$|1 mode=$|blocks_first"},
    {"Shape", ".", "ShapeOf-3 output_type=i32"},
    {"Broadcast", ".i", "Broadcast-3 mode=numpy"},
    {"Fill", "iO", NULL, fill},
    {"Range", "OOO", NULL, range},
    {"OneHot", "i", NULL, one_hot},
    {0},
};
