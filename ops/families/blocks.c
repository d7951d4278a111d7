// Ops that trade blocks of space for channels or for batch.
#include "ops/indexing.h"
#include "ops/rearrangement.h"

static Status divide_dim(const OpCall *call, Shape *shape, int axis, int64_t divisor) {
    int64_t *dim = &shape->dims[axis];
    if (*dim == DYNAMIC || divisor == DYNAMIC) {
        *dim = DYNAMIC;
        return OVR_OK;
    }
    REQUIRE(*dim % divisor == 0, call->error,
            "the %" PRId64 " elements of axis %d do not divide into blocks of %" PRId64, *dim, axis,
            divisor);
    *dim /= divisor;
    return OVR_OK;
}

// ---- DepthToSpace, SpaceToDepth and ReorgYolo ----

typedef struct {
    int64_t size;
    bool depth_first;
} DepthBlockAttrs;

static void parse_depth_block(AttributeReader *reader, void *attrs) {
    DepthBlockAttrs *block = attrs;
    block->size = attr_int(reader, "block_size", 1);
    block->depth_first = attr_enum(reader, "mode", "blocks_first|depth_first", 0);
    attr_check(reader, block->size > 0, "block_size must be positive");
}

// The number of elements in one block.
static int64_t block_volume(const OpCall *call) {
    int64_t volume = 1;
    for (int axis = 2; axis < call->in[0].shape.rank; axis++)
        volume = saturating_multiply(volume, ((const DepthBlockAttrs *)call->attrs)->size);
    return volume;
}

static Status start_depth_block(OpCall *call) {
    TRY(op_require_rank(call, 0, 3, MAX_RANK));
    REQUIRE(block_volume(call) <= INT32_MAX, call->error, "the block is too large");
    return op_infer_same_shape(call);
}

static Status infer_depth_to_space(OpCall *call) {
    Shape *out = &call->out[0].shape;
    TRY(start_depth_block(call));
    for (int axis = 2; axis < out->rank; axis++)
        out->dims[axis] =
            dim_multiply(out->dims[axis], ((const DepthBlockAttrs *)call->attrs)->size);
    return divide_dim(call, out, 1, block_volume(call));
}

static Status describe_depth_to_space(const OpCall *call, Rearrangement *walk) {
    const DepthBlockAttrs *block = call->attrs;
    const Shape *in = &call->in[0].shape;
    const int64_t depth = call->out[0].shape.dims[1];
    const int64_t volume = block_volume(call);
    int64_t step = block->depth_first ? volume : in->dims[1];
    TRY(rearrangement_add_factor(walk, in->dims[0], 0, 1, call->error));
    TRY(rearrangement_add_factor(walk, depth, 1, block->depth_first ? volume : 1, call->error));
    for (int axis = 2; axis < in->rank; axis++) {
        step /= block->size;
        TRY(rearrangement_add_factor(walk, in->dims[axis], axis, 1, call->error));
        TRY(rearrangement_add_factor(walk, block->size, 1, step, call->error));
    }
    return OVR_OK;
}

static Status infer_space_to_depth(OpCall *call) {
    Shape *out = &call->out[0].shape;
    TRY(start_depth_block(call));
    out->dims[1] = dim_multiply(out->dims[1], block_volume(call));
    for (int axis = 2; axis < out->rank; axis++)
        TRY(divide_dim(call, out, axis, ((const DepthBlockAttrs *)call->attrs)->size));
    return OVR_OK;
}

static Status describe_space_to_depth(const OpCall *call, Rearrangement *walk) {
    const DepthBlockAttrs *block = call->attrs;
    const Shape *in = &call->in[0].shape;
    const Shape *out = &call->out[0].shape;
    TRY(rearrangement_add_factor(walk, in->dims[0], 0, 1, call->error));
    if (block->depth_first)
        TRY(rearrangement_add_factor(walk, in->dims[1], 1, 1, call->error));
    for (int axis = 2; axis < in->rank; axis++)
        TRY(rearrangement_add_factor(walk, block->size, axis, 1, call->error));
    if (!block->depth_first)
        TRY(rearrangement_add_factor(walk, in->dims[1], 1, 1, call->error));
    for (int axis = 2; axis < in->rank; axis++)
        TRY(rearrangement_add_factor(walk, out->dims[axis], axis, block->size, call->error));
    return OVR_OK;
}

static void parse_reorg(AttributeReader *reader, void *attrs) {
    const Ints strides = attr_ints(reader, attr_required(reader, "stride"));
    DepthBlockAttrs *block = attrs;
    block->size = strides.count ? strides.items[0] : 0;
    attr_check(reader, block->size > 0, "stride must be positive");
}

static Status infer_reorg(OpCall *call) {
    Shape seen = call->in[0].shape;
    TRY(op_require_rank(call, 0, 4, 4));
    TRY(infer_space_to_depth(call));
    return divide_dim(call, &seen, 1, block_volume(call));
}

// Darknet's layer is SpaceToDepth on the input seen as [N, C / s^2, H * s, W * s].
static Status evaluate_reorg(OpCall *call) {
    const int64_t size = ((const DepthBlockAttrs *)call->attrs)->size;
    const int64_t *dims = call->in[0].shape.dims;
    const int64_t depth = dims[1] / (size * size);
    const Strides seen = strides_dense(&SHAPE(dims[0], depth, dims[2] * size, dims[3] * size));
    const Shape walk = SHAPE(dims[0], size, size, depth, dims[2], dims[3]);
    const Strides from = {
        .step = {seen.step[0], seen.step[2], 1, seen.step[1], seen.step[2] * size, size}};
    const Strides to = strides_dense(&walk);
    strided_copy(&call->out[0], &to, &call->in[0], &from, &walk);
    return OVR_OK;
}

// ---- SpaceToBatch and BatchToSpace ----

// The block's shape, and the pads or crops around the space. DYNAMIC where they are unknown.
typedef struct {
    Shape block, begin, end;
} BatchBlocks;

static Status read_batch_blocks(const OpCall *call, BatchBlocks *blocks) {
    const int rank = call->in[0].shape.rank;
    Shape *lists[] = {&blocks->block, &blocks->begin, &blocks->end};
    TRY(op_require_rank(call, 0, 2, MAX_RANK));
    for (int i = 0; i < COUNT_OF(lists); i++) {
        TRY(op_require_shape(call, i + 1, SHAPE(rank)));
        *lists[i] = shape_of_rank(rank);
        if (op_has_values(call, INPUT(i + 1)))
            TRY(op_read_shape(call, i + 1, lists[i]));
        REQUIRE(dim_merge(&lists[i]->dims[0], i == 0), call->error,
                "the batch axis cannot be blocked, padded or cropped");
    }
    REQUIRE(shape_count(&blocks->block) != 0, call->error, "the block is empty");
    return OVR_OK;
}

static Status infer_space_to_batch(OpCall *call) {
    BatchBlocks blocks;
    TRY(read_batch_blocks(call, &blocks));
    Shape *out = &call->out[0].shape;
    *out = call->in[0].shape;
    out->dims[0] = dim_multiply(out->dims[0], shape_count(&blocks.block));
    for (int axis = 1; axis < out->rank; axis++) {
        out->dims[axis] =
            dim_add(out->dims[axis], dim_add(blocks.begin.dims[axis], blocks.end.dims[axis]));
        TRY(divide_dim(call, out, axis, blocks.block.dims[axis]));
    }
    return OVR_OK;
}

static Status infer_batch_to_space(OpCall *call) {
    BatchBlocks blocks;
    TRY(read_batch_blocks(call, &blocks));
    Shape *out = &call->out[0].shape;
    *out = call->in[0].shape;
    for (int axis = 1; axis < out->rank; axis++) {
        const int64_t whole = dim_multiply(out->dims[axis], blocks.block.dims[axis]);
        const int64_t cropped = dim_add(blocks.begin.dims[axis], blocks.end.dims[axis]);
        const bool known = whole != DYNAMIC && cropped != DYNAMIC;
        REQUIRE(!known || cropped <= whole, call->error,
                "cannot crop %" PRId64 " of the %" PRId64 " elements of axis %d", cropped, whole,
                axis);
        out->dims[axis] = known ? whole - cropped : DYNAMIC;
    }
    return divide_dim(call, out, 0, shape_count(&blocks.block));
}

// Each position within the block is one strided copy between the space and a part of the batch.
static Status move_batch_blocks(OpCall *call, bool to_batch) {
    const Shape *space = to_batch ? &call->in[0].shape : &call->out[0].shape;
    const Shape *batch = to_batch ? &call->out[0].shape : &call->in[0].shape;
    BatchBlocks blocks;
    TRY(read_batch_blocks(call, &blocks));
    int64_t position[MAX_RANK] = {0};
    int64_t first_item = 0;
    do {
        Shape part = *space;
        Strides in_space = strides_dense(space);
        Strides in_batch = strides_dense(batch);
        in_batch.offset = first_item * in_batch.step[0];
        for (int axis = 1; axis < space->rank; axis++) {
            const int64_t size = blocks.block.dims[axis];
            const int64_t lead = blocks.begin.dims[axis] - position[axis];
            const int64_t first = ceil_div(lead, size);
            part.dims[axis] = ceil_div(space->dims[axis] + lead, size) - first;
            in_batch.offset += first * in_batch.step[axis];
            in_space.offset +=
                min_i64(first * size - lead, space->dims[axis]) * in_space.step[axis];
            in_space.step[axis] *= min_i64(size, space->dims[axis]);
        }
        strided_copy(&call->out[0], to_batch ? &in_batch : &in_space, &call->in[0],
                     to_batch ? &in_space : &in_batch, &part);
        first_item += space->dims[0];
    } while (index_next(position, &blocks.block));
    return OVR_OK;
}

static Status evaluate_space_to_batch(OpCall *call) {
    tensor_clear(&call->out[0]);
    return move_batch_blocks(call, true);
}

static Status evaluate_batch_to_space(OpCall *call) {
    return move_batch_blocks(call, false);
}

const Op blocks_ops[] = {
    {.name = "DepthToSpace",
     .versions = OPSET(1),
     .min_inputs = 1,
     .flags = OP_STRINGS,
     .variant = &(const Rearranger){describe_depth_to_space},
     .attrs_size = sizeof(DepthBlockAttrs),
     .parse = parse_depth_block,
     .infer = infer_depth_to_space,
     .evaluate = op_evaluate_rearrangement},
    {.name = "SpaceToDepth",
     .versions = OPSET(1),
     .min_inputs = 1,
     .flags = OP_STRINGS,
     .variant = &(const Rearranger){describe_space_to_depth},
     .attrs_size = sizeof(DepthBlockAttrs),
     .parse = parse_depth_block,
     .infer = infer_space_to_depth,
     .evaluate = op_evaluate_rearrangement},
    {.name = "ReorgYolo",
     .versions = OPSET(2),
     .min_inputs = 1,
     .attrs_size = sizeof(DepthBlockAttrs),
     .parse = parse_reorg,
     .infer = infer_reorg,
     .evaluate = evaluate_reorg},
    {.name = "SpaceToBatch",
     .versions = OPSET(2),
     .min_inputs = 4,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1) | INPUT(2) | INPUT(3),
     .types = op_types_indexed,
     .infer = infer_space_to_batch,
     .evaluate = evaluate_space_to_batch},
    {.name = "BatchToSpace",
     .versions = OPSET(2),
     .min_inputs = 4,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1) | INPUT(2) | INPUT(3),
     .types = op_types_indexed,
     .infer = infer_batch_to_space,
     .evaluate = evaluate_batch_to_space},
    {0},
};
