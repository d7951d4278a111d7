#include "tools/ovrun/scorer.h"

#include "core/text.h"
#include "ir_reader/kaldi/reader.h"
#include "tools/common/ports.h"
#include "tools/ovrun/saturation.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { USUAL_FRAMES_PER_RUN = 256, CALIBRATION_FRAMES = 2048, MOST_CONTEXT = 1 << 16 };

// `*frames` holds the option, or -1.
static Status settle_context(const Run *run, const char *path, int64_t *frames, Error *error) {
    const char *text = ovr_model_info(run->model, path);
    if (*frames < 0 && !text)
        *frames = 0;
    const bool known = *frames >= 0 || (text_take_int(&text, frames) && !*text);
    REQUIRE(known && *frames >= 0 && *frames <= MOST_CONTEXT, error,
            "%s must be from 0 to %d frames", path, MOST_CONTEXT);
    return OVR_OK;
}

// An input's first axis is time.
static Status settle_shapes(Scorer *scorer, Error *error) {
    Run *run = scorer->run;
    Shape *shapes = ARENA_NEW(&run->arena, Shape, scorer->input_count);
    REQUIRE_MEMORY(shapes, error);
    const int64_t own = ovr_model_input(run->model, 0).shape.dims[0];
    const int asked = run->options.speech.frames;
    const int usual = run_is_on_gna(run) ? 1 : USUAL_FRAMES_PER_RUN;
    scorer->frames_per_run = asked ? asked : own > 0 ? own : usual;
    scorer->has_fixed_shape = own > 0 || run_is_on_gna(run);
    for (int i = 0; i < scorer->input_count; i++) {
        const ovr_port port = ovr_model_input(run->model, i);
        const Shape *shape = &port.shape;
        REQUIRE(port.type == OVR_F32 && shape->rank >= 2 && shape->dims[0] == own &&
                    shape_product(shape, 1, shape->rank) > 0,
                error, "to take utterances, every input must be f32[frames, features], not: %s",
                describe_inputs(run->model).text);
        shapes[i] = *shape;
        shapes[i].dims[0] = scorer->frames_per_run;
        TRY(shape_check(&shapes[i], error));
        scorer->blocks[i] = (Tensor){OVR_F32, shapes[i]};
        TRY(tensor_allocate(&scorer->blocks[i], &run->arena, error));
    }
    if (scorer->has_fixed_shape && own != scorer->frames_per_run)
        return ovr_model_reshape(run->model, shapes, error);
    return OVR_OK;
}

static int64_t frame_width(const Tensor *block) {
    return shape_product(&block->shape, 1, block->shape.rank);
}

// Returns through `steps` how many frames are fed, padding included.
static Status choose_utterance(Scorer *scorer, int index, int64_t *steps, Error *error) {
    const Utterance *leader = &scorer->files[0].items[index];
    const int64_t frames = leader->frames.rows;
    for (int i = 0; frames && i < scorer->input_count; i++) {
        const Utterances *file = &scorer->files[i];
        const Utterance *found = utterances_find(file, leader->key, index);
        REQUIRE(found, error, "%s has no utterance \"%s\"", file->path, leader->key);
        const KaldiMatrix given = scorer->current[i] = found->frames;
        const int64_t width = frame_width(&scorer->blocks[i]);
        REQUIRE(given.columns == width && (given.rows == frames || given.rows == 1), error,
                "%s: utterance \"%s\" is %" PRId64 " by %" PRId64 ", but the model needs %" PRId64
                " columns, in one row or one for each frame",
                file->path, leader->key, given.rows, given.columns, width);
    }
    *steps = frames ? scorer->left_context + frames + scorer->right_context : 0;
    return OVR_OK;
}

// Beyond its ends, an utterance repeats its first and last frames.
static void fill_block(const Scorer *scorer, int input, int64_t step, Tensor *block) {
    const KaldiMatrix *from = &scorer->current[input];
    for (int64_t row = 0; row < block->shape.dims[0]; row++) {
        const int64_t frame = clamp_i64(step + row - scorer->left_context, 0, from->rows - 1);
        memcpy((float *)block->data + row * from->columns, from->data + frame * from->columns,
               from->columns * sizeof(float));
    }
}

// Adds runs that cover these steps of the current utterance, to `runs`, a list of tensors.
static Status add_calibration(Scorer *scorer, int64_t begin, int64_t end, Tensor **runs,
                              ovr_options *options, Error *error) {
    Arena *arena = &scorer->run->arena;
    for (int64_t step = begin; step < end; step += scorer->frames_per_run) {
        for (int i = 0; i < scorer->input_count; i++) {
            const int count = options->calibration_runs * scorer->input_count + i;
            options->calibration = *runs = arena_grow(arena, *runs, count, sizeof(Tensor));
            REQUIRE_MEMORY(*runs, error);
            Tensor *block = &(*runs)[count];
            *block = scorer->blocks[i];
            TRY(tensor_allocate(block, arena, error));
            fill_block(scorer, i, step, block);
        }
        options->calibration_runs++;
    }
    return OVR_OK;
}

// Adds the frame in which an input is largest, with its context.
static Status add_peak(Scorer *scorer, int input, Tensor **runs, ovr_options *options,
                       Error *error) {
    float peak = 0;
    int utterance = 0;
    int64_t frame = 0, steps;
    for (int index = 0; index < scorer->files[0].count; index++) {
        TRY(choose_utterance(scorer, index, &steps, error));
        const KaldiMatrix *given = &scorer->current[input];
        for (int64_t i = 0; steps && i < given->rows * given->columns; i++) {
            if (fabsf(given->data[i]) > peak && isfinite(given->data[i])) {
                peak = fabsf(given->data[i]);
                utterance = index;
                frame = i / given->columns;
            }
        }
    }
    if (peak == 0)
        return OVR_OK;
    TRY(choose_utterance(scorer, utterance, &steps, error));
    const int64_t span = scorer->left_context + 1 + scorer->right_context;
    return add_calibration(scorer, frame, frame + span, runs, options, error);
}

static Status gather_calibration(Scorer *scorer, ovr_options *options, Error *error) {
    Tensor *runs = NULL;
    // Each utterance gets a share, since speakers differ in level and in their i-vectors.
    const int count = scorer->files[0].count;
    const int64_t share = max_i64(CALIBRATION_FRAMES / max_i64(count, 1), USUAL_FRAMES_PER_RUN);
    for (int index = 0;
         index < count && options->calibration_runs * scorer->frames_per_run < CALIBRATION_FRAMES;
         index++) {
        int64_t steps;
        TRY(choose_utterance(scorer, index, &steps, error));
        TRY(add_calibration(scorer, 0, min_i64(steps, share), &runs, options, error));
    }
    for (int i = 0; i < scorer->input_count; i++)
        TRY(add_peak(scorer, i, &runs, options, error));
    return OVR_OK;
}

static Status read_files(Scorer *scorer, Error *error) {
    Run *run = scorer->run;
    for (int i = 0; i < scorer->input_count; i++) {
        const ovr_port port = ovr_model_input(run->model, i);
        const char *path = run->inputs[i].path;
        REQUIRE(path && is_utterance_file(path), error,
                "input %s needs an .ark or .npz file too; add --input NAME=FILE",
                port_label(&port, i).text);
        TRY(utterances_read(path, &run->arena, &scorer->files[i], error));
    }
    return OVR_OK;
}

Status scorer_start(Scorer *scorer, Error *error) {
    Run *run = scorer->run;
    const int count = scorer->input_count = ovr_model_input_count(run->model);
    scorer->files = ARENA_NEW(&run->arena, Utterances, count);
    scorer->current = ARENA_NEW(&run->arena, KaldiMatrix, count);
    scorer->blocks = ARENA_NEW(&run->arena, Tensor, count);
    REQUIRE_MEMORY(scorer->files && scorer->current && scorer->blocks, error);
    scorer->left_context = run->options.speech.left_context;
    scorer->right_context = run->options.speech.right_context;
    TRY(settle_context(run, LEFT_CONTEXT_INFO, &scorer->left_context, error));
    TRY(settle_context(run, RIGHT_CONTEXT_INFO, &scorer->right_context, error));
    TRY(read_files(scorer, error));
    TRY(settle_shapes(scorer, error));
    ovr_options options = device_flags_to_options(&run->options.device);
    if (run_is_on_gna(run))
        TRY(gather_calibration(scorer, &options, error));
    TRY(ovr_compile(run->model, &options, &run->compiled, error));
    TRY(ovr_request_create(run->compiled, &run->request, error));
    saturation_watch(run);
    return OVR_OK;
}

static Status run_block(Scorer *scorer, int64_t step, int64_t rows, Error *error) {
    for (int i = 0; i < scorer->input_count; i++) {
        Tensor block = scorer->blocks[i];
        block.shape.dims[0] = rows;
        fill_block(scorer, i, step, &block);
        TRY(ovr_request_set_input(scorer->run->request, i, &block, error));
    }
    return ovr_request_run(scorer->run->request, error);
}

// `first` is the frame that the output's first row belongs to. It is negative during the context.
static Status keep_rows(Scorer *scorer, int64_t first, int64_t rows, KaldiMatrix *scores,
                        Error *error) {
    const Tensor *output = ovr_request_output(scorer->run->request, scorer->output);
    REQUIRE(output->type != OVR_STRING && output->shape.rank > 0 &&
                (rows == 1 || output->shape.dims[0] == rows) &&
                (!scores->data || tensor_count(output) == rows * scores->columns),
            error, "the output is %s, which is not a row of scores for each of %" PRId64 " frames",
            shape_text(&output->shape).text, rows);
    const int64_t width = scores->columns = tensor_count(output) / rows;
    TRY(buffer_reserve(&scorer->scores, saturating_multiply(scores->rows, width * 4), error));
    scores->data = scorer->scores.data;
    const int64_t begin = max_i64(first, 0), end = min_i64(first + rows, scores->rows);
    if (begin < end && width)
        tensor_read(output, (begin - first) * width, (end - begin) * width, OVR_F32,
                    scores->data + begin * width);
    return OVR_OK;
}

Status scorer_score(Scorer *scorer, int index, Utterance *scores, Error *error) {
    const Utterance *features = &scorer->files[0].items[index];
    const int64_t context = scorer->left_context + scorer->right_context;
    int64_t steps;
    *scores = (Utterance){features->key, {features->frames.rows}};
    TRY(choose_utterance(scorer, index, &steps, error));
    ovr_request_reset_state(scorer->run->request);
    for (int64_t step = 0; step < steps; step += scorer->frames_per_run) {
        const int64_t rows = scorer->has_fixed_shape
                                 ? scorer->frames_per_run
                                 : min_i64(scorer->frames_per_run, steps - step);
        TRY(run_block(scorer, step, rows, error));
        TRY(keep_rows(scorer, step - context, rows, &scores->frames, error));
    }
    return OVR_OK;
}
