// The spectra of a signal's overlapping frames, and the signal from such spectra.
#include "ops/fft.h"
#include "ops/support.h"

#include <math.h>

enum { DATA, WINDOW, FRAME_SIZE, FRAME_STEP, SIGNAL_LENGTH };

typedef struct {
    bool frames_last; // the spectra are [bins, frames, 2], not [frames, bins, 2]
    bool centered, normalized;
} FramingAttrs;

// What inference does not know is DYNAMIC.
typedef struct {
    int64_t size, step, bins, count;
} Frames;

static Status framing_types(OpCall *call) {
    TRY(op_require_floats(call, INPUT(DATA) | INPUT(WINDOW)));
    return op_require_integers(call, INPUT(FRAME_SIZE) | INPUT(FRAME_STEP) | INPUT(SIGNAL_LENGTH));
}

static Status read_length(const OpCall *call, int input, const char *name, int64_t *length) {
    TRY(op_require_scalar(call, input));
    *length = DYNAMIC;
    if (!op_has_values(call, INPUT(input)))
        return OVR_OK;
    *length = tensor_get_int(&call->in[input], 0);
    REQUIRE(*length > 0 && *length <= MAX_ELEMENTS, call->error,
            "its %s %" PRId64 " is out of range", name, *length);
    return OVR_OK;
}

// Leaves the count to the caller.
static Status read_frames(const OpCall *call, Frames *frames) {
    TRY(op_require_rank(call, WINDOW, 1, 1));
    TRY(read_length(call, FRAME_SIZE, "frame size", &frames->size));
    TRY(read_length(call, FRAME_STEP, "frame step", &frames->step));
    REQUIRE(frames->size == DYNAMIC || call->in[WINDOW].shape.dims[0] <= frames->size, call->error,
            "its window is longer than a frame");
    frames->bins = frames->size == DYNAMIC ? DYNAMIC : frames->size / 2 + 1;
    frames->count = DYNAMIC;
    return OVR_OK;
}

// The transform, and the window in the middle of a frame of zeros.
static Status prepare(const OpCall *call, const Frames *frames, Fft *fft, double **window) {
    const int64_t length = tensor_count(&call->in[WINDOW]);
    *window = OP_SCRATCH(call, double, frames->size);
    REQUIRE_MEMORY(*window, call->error);
    tensor_read(&call->in[WINDOW], 0, length, OVR_F64, *window + (frames->size - length) / 2);
    return fft_init(fft, frames->size, call->scratch, call->error);
}

static int64_t spectrum_index(const OpCall *call, const Frames *frames, int64_t item, int64_t frame,
                              int64_t bin) {
    const bool frames_last = ((const FramingAttrs *)call->attrs)->frames_last;
    return 2 * (item * frames->count * frames->bins +
                (frames_last ? bin * frames->count + frame : frame * frames->bins + bin));
}

static int64_t framing_work(const OpCall *call) {
    return FFT_STEPS_PER_POINT *
           (shape_span(&call->in[DATA].shape) + shape_span(&call->out[0].shape));
}

static void parse_stft(AttributeReader *reader, void *attrs) {
    ((FramingAttrs *)attrs)->frames_last = attr_bool(reader, "transpose_frames", false);
}

static Status cut_frames(const OpCall *call, Frames *frames) {
    const Shape *signal = &call->in[DATA].shape;
    TRY(op_require_rank(call, DATA, 1, 2));
    TRY(read_frames(call, frames));
    const int64_t length = signal->dims[signal->rank - 1];
    if (length == DYNAMIC || frames->size == DYNAMIC || frames->step == DYNAMIC)
        return OVR_OK;
    REQUIRE(frames->size <= length, call->error, "its signal is shorter than a frame");
    frames->count = (length - frames->size) / frames->step + 1;
    return OVR_OK;
}

static Status infer_stft(OpCall *call) {
    const bool frames_last = ((const FramingAttrs *)call->attrs)->frames_last;
    Frames frames;
    TRY(cut_frames(call, &frames));
    Shape *shape = &call->out[0].shape;
    *shape = call->in[DATA].shape;
    shape->dims[shape->rank - 1] = frames_last ? frames.bins : frames.count;
    shape->dims[shape->rank++] = frames_last ? frames.count : frames.bins;
    shape->dims[shape->rank++] = 2;
    return OVR_OK;
}

static Status evaluate_stft(OpCall *call) {
    const Tensor *signal = &call->in[DATA];
    const AxisSplit split = shape_split(&signal->shape, signal->shape.rank - 1);
    Frames frames;
    Fft fft;
    double *window;
    TRY(cut_frames(call, &frames));
    TRY(prepare(call, &frames, &fft, &window));
    for (int64_t item = 0; item < split.outer; item++) {
        for (int64_t frame = 0; frame < frames.count; frame++) {
            const int64_t start = item * split.extent + frame * frames.step;
            for (int64_t i = 0; i < frames.size; i++)
                fft.line[i] = window[i] * tensor_get_float(signal, start + i);
            fft_forward(&fft);
            for (int64_t bin = 0; bin < frames.bins; bin++)
                tensor_write(&call->out[0], spectrum_index(call, &frames, item, frame, bin), 2,
                             OVR_F64, &fft.line[bin]);
        }
    }
    return OVR_OK;
}

static void parse_istft(AttributeReader *reader, void *attrs) {
    *(FramingAttrs *)attrs = (FramingAttrs){true, attr_bool(reader, "center", false),
                                            attr_bool(reader, "normalized", false)};
}

static Status count_spectra(const OpCall *call, Frames *frames) {
    TRY(op_require_rank(call, DATA, 3, 4));
    TRY(read_frames(call, frames));
    Shape expected = call->in[DATA].shape;
    expected.dims[expected.rank - 3] = frames->bins;
    expected.dims[expected.rank - 1] = 2;
    frames->count = expected.dims[expected.rank - 2];
    REQUIRE(frames->count != 0, call->error, "it has no frames");
    REQUIRE(dim_multiply(frames->count, frames->step) < INT64_MAX / 2, call->error,
            "its frames are too far apart");
    return op_require_shape(call, DATA, expected);
}

// The padding that centred the first frame on the signal's start.
static int64_t margin(const OpCall *call, const Frames *frames) {
    return ((const FramingAttrs *)call->attrs)->centered ? frames->size / 2 : 0;
}

static Status infer_istft(OpCall *call) {
    Frames frames;
    TRY(count_spectra(call, &frames));
    int64_t length = DYNAMIC;
    if (call->in_count > SIGNAL_LENGTH)
        TRY(read_length(call, SIGNAL_LENGTH, "signal length", &length));
    else if (frames.count != DYNAMIC && frames.size != DYNAMIC && frames.step != DYNAMIC)
        length = (frames.count - 1) * frames.step + frames.size - 2 * margin(call, &frames);
    const Shape *spectra = &call->in[DATA].shape;
    call->out[0].shape = spectra->rank == 4 ? SHAPE(spectra->dims[0], length) : SHAPE(length);
    return OVR_OK;
}

// One sample of the least-squares estimate: the frames' windowed values over the squared windows.
typedef struct {
    double sum, weight;
} Overlap;

static Status evaluate_istft(OpCall *call) {
    const bool normalized = ((const FramingAttrs *)call->attrs)->normalized;
    const AxisSplit split = shape_split(&call->out[0].shape, call->out[0].shape.rank - 1);
    Frames frames;
    Fft fft;
    double *window;
    TRY(count_spectra(call, &frames));
    TRY(prepare(call, &frames, &fft, &window));
    Overlap *samples = OP_SCRATCH(call, Overlap, split.outer * split.extent);
    REQUIRE_MEMORY(samples, call->error);
    for (int64_t item = 0; item < split.outer; item++) {
        for (int64_t frame = 0; frame < frames.count; frame++) {
            for (int64_t bin = 0; bin < frames.bins; bin++)
                tensor_read(&call->in[DATA], spectrum_index(call, &frames, item, frame, bin), 2,
                            OVR_F64, &fft.line[bin]);
            fft_mirror(&fft);
            fft_inverse(&fft);
            const int64_t start = frame * frames.step - margin(call, &frames);
            for (int64_t i = max_i64(-start, 0); i < min_i64(frames.size, split.extent - start);
                 i++) {
                Overlap *sample = &samples[item * split.extent + start + i];
                sample->sum += window[i] * creal(fft.line[i]);
                sample->weight += window[i] * window[i];
            }
        }
    }
    const double gain = normalized ? sqrt((double)frames.size) : 1;
    for (int64_t i = 0; i < split.outer * split.extent; i++)
        tensor_set_float(&call->out[0], i,
                         samples[i].weight == 0 ? 0 : gain * samples[i].sum / samples[i].weight);
    return OVR_OK;
}

const Op short_time_fourier_ops[] = {
    {.name = "STFT",
     .versions = OPSET(15),
     .min_inputs = 4,
     .shape_inputs = INPUT(FRAME_SIZE) | INPUT(FRAME_STEP),
     .attrs_size = sizeof(FramingAttrs),
     .parse = parse_stft,
     .types = framing_types,
     .infer = infer_stft,
     .work = framing_work,
     .evaluate = evaluate_stft},
    {.name = "ISTFT",
     .versions = OPSET(16),
     .min_inputs = 4,
     .max_inputs = 5,
     .shape_inputs = INPUT(FRAME_SIZE) | INPUT(FRAME_STEP) | INPUT(SIGNAL_LENGTH),
     .attrs_size = sizeof(FramingAttrs),
     .parse = parse_istft,
     .types = framing_types,
     .infer = infer_istft,
     .work = framing_work,
     .evaluate = evaluate_istft},
    {0},
};
