// Descriptors as ops. A look at another frame becomes a delay, which state carries across runs.
#include "ir_reader/kaldi/lowering.h"

#include <inttypes.h>

static const Timing *own_timing(const Lowering *lowering) {
    return timing_of(lowering->table, lowering->node);
}

bool reads_own_group(const Lowering *lowering, const Descriptor *descriptor) {
    for (const Descriptor *part = descriptor->part; part; part = part->next)
        if (reads_own_group(lowering, part))
            return true;
    return descriptor->node &&
           timing_of(lowering->table, descriptor->node)->group == own_timing(lowering)->group;
}

Recurrence *leave_loop(Lowering *lowering) {
    Recurrence *loop = lowering->loop;
    if (loop)
        lowering->emitter.graph = loop->outer;
    lowering->loop = NULL;
    return loop;
}

Value *reenter_loop(Lowering *lowering, Recurrence *loop, Value *outer) {
    if (!loop)
        return outer;
    lowering->loop = loop;
    lowering->emitter.graph = loop->body;
    return recurrence_import(loop, outer);
}

static Value *refuse(Lowering *lowering, const char *what) {
    emitter_support(&lowering->emitter, false, what);
    return NULL;
}

// This run's frames, after the last few from earlier runs.
static Value *emit_with_history(Emitter *emitter, Value *value, int64_t frames) {
    Value *state = emit_read_state(emitter, OVR_F32, SHAPE(frames, width_of(value)));
    Value *joined = emit_concat(emitter, TIME_AXIS, (Value *[]){state, value}, 2);
    emit_write_state(emitter, state, emit_slice(emitter, joined, TIME_AXIS, -frames, INT64_MAX));
    return joined;
}

static Value *delayed(Lowering *lowering, Value *value, int64_t frames) {
    Emitter *emitter = &lowering->emitter;
    if (frames == 0)
        return value;
    for (int i = 0; i < lowering->delay_count; i++)
        if (lowering->delays[i].source == value && lowering->delays[i].frames == frames)
            return lowering->delays[i].delayed;
    if (frames > INT64_C(2) * NNET_MOST_CONTEXT)
        return refuse(lowering, "so long a delay");
    Value *result =
        emit_slice(emitter, emit_with_history(emitter, value, frames), TIME_AXIS, 0, -frames);
    lowering->delays[lowering->delay_count++] = (Delay){value, result, frames};
    return result;
}

// An affine layer with no weights to speak of. Unlike a Broadcast it needs no arithmetic on shapes,
// so a speech accelerator can run it.
Value *lower_constant(Lowering *lowering, float value, int64_t width) {
    enum { COLUMNS_READ = 8 };
    Emitter *emitter = &lowering->emitter;
    const int64_t columns = min_i64(width_of(lowering->features), COLUMNS_READ);
    const KaldiMatrix zeros = {width, columns, emitter_floats(emitter, width * columns)};
    const KaldiMatrix bias = {1, width, emitter_floats(emitter, width)};
    for (int64_t i = 0; bias.data && i < width; i++)
        bias.data[i] = value;
    Value *rows =
        emit_linear(emitter, emit_columns(emitter, lowering->features, 0, columns), zeros);
    return emit_add(emitter, rows, emit_matrix(emitter, bias));
}

// The first step at which the output of the node that is being lowered counts.
static int64_t first_needed_step(const Lowering *lowering) {
    const Timing *timing = own_timing(lowering);
    return timing->left == NO_CONTEXT ? 0 : timing->left + timing->latency;
}

static Value *lower_read(Lowering *lowering, const NnetNode *node, int64_t latency) {
    const Timing *source = timing_of(lowering->table, node);
    Value *present = *value_of(lowering, node);
    if (source->latency == NO_CONTEXT || source->latency == latency)
        return present;
    const int64_t frames = latency - source->latency;
    // Such a node has values before the first step too, which a delay of zeros would misstate.
    if (source->left == NO_CONTEXT && frames > first_needed_step(lowering))
        return refuse(lowering, "an Offset of a node whose whole input is in IfDefined");
    return lowering->loop ? recurrence_recall(lowering->loop, node, frames)
                          : delayed(lowering, present, frames);
}

// Until its inputs have filled their delays a node computes values that Kaldi does not define. A
// gate that opens at the right step keeps them out, so that a recurrence starts where Kaldi's does.
static Value *lower_if_defined(Lowering *lowering, const Descriptor *part, int64_t latency) {
    Value *value = lower_descriptor(lowering, part, latency);
    const int64_t left = descriptor_timing(lowering->table, part, 0).left;
    if (!value || left == NO_CONTEXT || left + latency <= 0)
        return value;
    Recurrence *loop = leave_loop(lowering);
    Value *gate = delayed(lowering, lower_constant(lowering, 1, width_of(value)), left + latency);
    return emit_multiply(&lowering->emitter, value, reenter_loop(lowering, loop, gate));
}

// Takes for each frame the row of the latest time that the modulus divides.
static Value *emit_rounded(Emitter *emitter, Value *value, int64_t modulus, int64_t first_time) {
    Value *zero = emit_index(emitter, 0);
    Value *period = emit_index(emitter, modulus);
    Value *shape = EMIT(emitter, "ShapeOf-3 output_type=i64", value);
    Value *frames = EMIT(emitter, "Gather-8 batch_dims=0", shape, zero, zero);
    Value *rows = EMIT(emitter, "Range-4 output_type=i64", zero, frames, emit_index(emitter, 1));
    Value *steps = emit_read_state(emitter, OVR_I64, SHAPE(1));
    emit_write_state(emitter, steps,
                     EMIT(emitter, "FloorMod-1", emit_add(emitter, steps, frames), period));
    Value *first_phase = emit_index(emitter, first_time - floor_div(first_time, modulus) * modulus);
    Value *times = emit_add(emitter, rows, emit_add(emitter, steps, first_phase));
    Value *phases = EMIT(emitter, "FloorMod-1", times, period);
    Value *present = emit_add(emitter, rows, emit_index(emitter, modulus - 1));
    Value *chosen = EMIT(emitter, "Subtract-1", present, phases);
    return EMIT(emitter, "Gather-8 batch_dims=0", emit_with_history(emitter, value, modulus - 1),
                chosen, zero);
}

static bool is_timeless(const Lowering *lowering, const Descriptor *descriptor) {
    return descriptor_timing(lowering->table, descriptor, 0).latency == NO_CONTEXT;
}

static Value *lower_round(Lowering *lowering, const Descriptor *round, int64_t latency) {
    Value *value = lower_descriptor(lowering, round->part, latency);
    if (round->amount == 1 || is_timeless(lowering, round->part))
        return value;
    if (lowering->loop)
        return refuse(lowering, "Round inside a recurrence");
    return emit_rounded(&lowering->emitter, value, round->amount,
                        -lowering->table->left_context - latency);
}

static Value *lower_sum(Lowering *lowering, const Descriptor *first, int64_t latency) {
    Emitter *emitter = &lowering->emitter;
    Value *sum = lower_descriptor(lowering, first, latency);
    for (const Descriptor *part = first->next; part; part = part->next) {
        Value *term = lower_descriptor(lowering, part, latency);
        if (!EMITTER_REQUIRE(emitter, width_of(term) == width_of(sum),
                             "it has a Sum of dimensions %" PRId64 " and %" PRId64, width_of(sum),
                             width_of(term)))
            return NULL;
        sum = emit_add(emitter, sum, term);
    }
    return sum;
}

Value *lower_joined(Lowering *lowering, const Descriptor *first, const Descriptor *end,
                    int64_t latency) {
    Emitter *emitter = &lowering->emitter;
    Value **parts = NULL;
    int count = 0;
    for (const Descriptor *part = first; part != end; part = part->next) {
        parts = arena_grow(emitter->graph->arena, parts, count, sizeof(Value *));
        if (!emitter_has(emitter, parts))
            return NULL;
        parts[count++] = lower_descriptor(lowering, part, latency);
    }
    return emit_concat(emitter, COLUMN_AXIS, parts, count);
}

Value *lower_descriptor(Lowering *lowering, const Descriptor *descriptor, int64_t latency) {
    const Descriptor *part = descriptor->part;
    if (lowering->emitter.status != OVR_OK)
        return NULL;
    if (lowering->loop && !reads_own_group(lowering, descriptor)) {
        Recurrence *loop = leave_loop(lowering);
        return reenter_loop(lowering, loop, lower_descriptor(lowering, descriptor, latency));
    }
    switch (descriptor->kind) {
    case DESCRIPTOR_APPEND: return lower_joined(lowering, part, NULL, latency);
    case DESCRIPTOR_SUM: return lower_sum(lowering, part, latency);
    case DESCRIPTOR_OFFSET: return lower_descriptor(lowering, part, latency - descriptor->amount);
    case DESCRIPTOR_SCALE:
        return emit_scaled(&lowering->emitter, lower_descriptor(lowering, part, latency),
                           descriptor->factor);
    case DESCRIPTOR_CONST: return lower_constant(lowering, descriptor->factor, descriptor->amount);
    case DESCRIPTOR_IF_DEFINED: return lower_if_defined(lowering, part, latency);
    case DESCRIPTOR_ROUND: return lower_round(lowering, descriptor, latency);
    case DESCRIPTOR_REPLACE_INDEX:
        return is_timeless(lowering, part)
                   ? lower_descriptor(lowering, part, latency)
                   : refuse(lowering, "ReplaceIndex of t on anything but the i-vector");
    default: return lower_read(lowering, descriptor->node, latency);
    }
}
