#include "tools/ovrun/detections.h"

#include "core/model.h"
#include "ops/op.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Run *run;
    const Labels *labels;
    Detections *detections;
    Error *error;
    bool normalised; // boxes run from 0 to 1, and otherwise in the input's pixels
} Collector;

static double to_picture(double coordinate, int start, int placed_size, int size) {
    return fmin(fmax((coordinate - start) * size / placed_size, 0), size);
}

static void move_to_picture(const Input *input, bool normalised, double box[4]) {
    const Framing *framing = &input->framing;
    const Rectangle *at = &framing->picture;
    for (int i = 0; i < 4; i += 2) {
        const double x = box[i] * (normalised ? framing->width : 1);
        const double y = box[i + 1] * (normalised ? framing->height : 1);
        box[i] = to_picture(x, at->left, at->width, input->image.width << input->image.halvings);
        box[i + 1] =
            to_picture(y, at->top, at->height, input->image.height << input->image.halvings);
    }
}

// Takes the box from four elements of `boxes`.
static Status collect(const Collector *collector, Detection detection, const Tensor *boxes,
                      int64_t box_index) {
    Run *run = collector->run;
    Detections *list = collector->detections;
    if (!(detection.score >= run->options.threshold))
        return OVR_OK;
    detection.label = label_of(collector->labels, detection.class_index);
    tensor_read(boxes, box_index, 4, OVR_F64, detection.box);
    if (run->picture)
        move_to_picture(run->picture, collector->normalised, detection.box);
    list->items = arena_grow(&run->arena, list->items, list->count, sizeof detection);
    REQUIRE_MEMORY(list->items, collector->error);
    list->items[list->count++] = detection;
    return OVR_OK;
}

static int64_t last_dim(const Tensor *tensor) {
    const bool has_rows = type_is_float(tensor->type) && tensor->shape.rank >= 2;
    return has_rows ? tensor->shape.dims[tensor->shape.rank - 1] : 0;
}

// Each row is item, class, score and box. A negative item ends them.
static Status collect_rows(const Collector *collector, const Tensor *rows) {
    for (int64_t at = 0; at < tensor_count(rows) && tensor_get_float(rows, at) >= 0; at += 7) {
        const Detection detection = {.item = tensor_get_int(rows, at),
                                     .class_index = tensor_get_int(rows, at + 1),
                                     .score = tensor_get_float(rows, at + 2)};
        TRY(collect(collector, detection, rows, at + 3));
    }
    return OVR_OK;
}

// Looks through any Converts and Reshapes.
static bool made_by_detection_output(const Run *run, int output) {
    const Node *node = run->model->graph->results[output]->inputs[0]->producer;
    while (node_is(node, "Convert") || node_is(node, "Reshape") || node_is(node, "Squeeze"))
        node = node->inputs[0]->producer;
    return node_is(node, "DetectionOutput");
}

static const Tensor *named_output(const Run *run, const char *name) {
    const int index = ovr_model_find_output(run->model, name);
    return index >= 0 && run->outputs[index].type != OVR_STRING ? &run->outputs[index] : NULL;
}

// The score is a fifth column of the boxes, or an output of its own.
static Status collect_named(const Collector *collector) {
    const Tensor *boxes = named_output(collector->run, "boxes");
    const Tensor *classes = named_output(collector->run, "labels");
    const Tensor *scores = named_output(collector->run, "scores");
    const int64_t columns = boxes ? last_dim(boxes) : 0;
    if (columns != 4 && columns != 5)
        return OVR_OK;
    const int64_t count = tensor_count(boxes) / columns;
    if ((columns == 4 && (!scores || !classes || tensor_count(scores) != count)) ||
        (classes && tensor_count(classes) != count))
        return OVR_OK;
    collector->detections->present = true;
    for (int64_t i = 0; i < count; i++) {
        const Detection detection = {.item = i / boxes->shape.dims[boxes->shape.rank - 2],
                                     .class_index = classes ? tensor_get_int(classes, i) : 0,
                                     .score = columns == 5 ? tensor_get_float(boxes, 5 * i + 4)
                                                           : tensor_get_float(scores, i)};
        TRY(collect(collector, detection, boxes, i * columns));
    }
    return OVR_OK;
}

static int best_first(const void *left, const void *right) {
    const Detection *a = left, *b = right;
    if (a->item != b->item)
        return a->item < b->item ? -1 : 1;
    return (a->score < b->score) - (a->score > b->score);
}

Status detections_find(Run *run, const Labels *labels, Detections *detections, Error *error) {
    Collector collector = {run, labels, detections, error};
    *detections = (Detections){.in_picture = run->picture};
    for (int i = 0; i < run->output_count && !detections->present; i++) {
        // Its boxes are normalised even where its priors are not.
        detections->present = last_dim(&run->outputs[i]) == 7 && made_by_detection_output(run, i);
        collector.normalised = detections->present;
        if (detections->present)
            TRY(collect_rows(&collector, &run->outputs[i]));
    }
    if (!detections->present)
        TRY(collect_named(&collector));
    if (detections->items)
        qsort(detections->items, detections->count, sizeof(Detection), best_first);
    return OVR_OK;
}
