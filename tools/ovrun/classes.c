#include "tools/ovrun/classes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { DEFAULT_TOP = 5, IMAGENET_CLASSES = 1000 };

// The number of classes if the tensor is [classes] or [batch, classes] with any unit axes; else 0.
static int64_t class_count(const Tensor *tensor) {
    const Shape *shape = &tensor->shape;
    if (!type_is_float(tensor->type) || tensor_count(tensor) == 0)
        return 0;
    int64_t classes = 0;
    for (int axis = shape->rank > 1; axis < shape->rank; axis++) {
        if (shape->dims[axis] > 1 && classes)
            return 0;
        if (shape->dims[axis] > 1)
            classes = shape->dims[axis];
    }
    return classes;
}

// The class that the first label names, or -1 if the labels are not for this many classes.
static int first_labelled(const Labels *labels, int64_t classes) {
    // TensorFlow's ImageNet models put a background class first.
    if (labels->count == IMAGENET_CLASSES && classes == IMAGENET_CLASSES + 1)
        return 1;
    return labels->count == classes ? 0 : -1;
}

static bool is_distribution(const Tensor *tensor, int64_t classes) {
    double sum = 0;
    for (int64_t i = 0; i < classes; i++) {
        const double value = tensor_get_float(tensor, i);
        sum += value >= 0 ? value : NAN;
    }
    return fabs(sum - 1) < 0.005; // room for f16
}

static bool info_is(const Run *run, const char *path, const char *value) {
    const char *info = ovr_model_info(run->model, path);
    return info && strcasecmp(info, value) == 0;
}

// Embeddings and landmarks have the same shape as scores, so something more must say so.
static bool holds_scores(const Run *run, const Labels *labels, const Tensor *tensor,
                         int64_t classes) {
    return run->options.top || first_labelled(labels, classes) >= 0 ||
           is_distribution(tensor, classes) ||
           info_is(run, "model_info/model_type", "Classification") ||
           (run->picture && run->output_count == 1 && tensor->shape.rank == 2);
}

// NaN goes last, and ties go by index.
static int best_first(const void *left, const void *right) {
    const RankedClass *a = left, *b = right;
    if (!isnan(a->score) != !isnan(b->score))
        return isnan(a->score) ? 1 : -1;
    if (a->score > b->score || a->score < b->score)
        return a->score > b->score ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

// `best` has room for twice `count`. It is sorted whenever it fills, and the worse half dropped, so
// that most classes cost one comparison.
static void select_best(const Tensor *tensor, int64_t first, int64_t classes, int64_t count,
                        RankedClass *best) {
    bool has_bar = false;
    int64_t held = 0;
    for (int64_t i = 0; i < classes; i++) {
        const double score = tensor_get_float(tensor, first + i);
        best[held] = (RankedClass){.index = i, .score = score, .probability = score};
        held += !has_bar || best_first(&best[held], &best[count - 1]) < 0;
        if (held == 2 * count || i == classes - 1) {
            qsort(best, held, sizeof *best, best_first);
            held = count;
            has_bar = true;
        }
    }
}

static void rank_item(const Tensor *tensor, int64_t item, int64_t classes, const Ranking *ranking,
                      RankedClass *best) {
    select_best(tensor, item * classes, classes, ranking->count, best);
    if (ranking->kind != SCORES_LOGITS)
        return;
    double total = 0;
    for (int64_t i = 0; i < classes; i++)
        total += exp(tensor_get_float(tensor, item * classes + i) - best->score);
    for (int64_t i = 0; i < ranking->count; i++)
        best[i].probability = exp(best[i].score - best->score) / total;
}

static Status rank(Run *run, const Labels *labels, const Tensor *tensor, int64_t classes,
                   Ranking *ranking, Error *error) {
    ranking->batch = tensor_count(tensor) / classes;
    ranking->count = min_i64(run->options.top ? run->options.top : DEFAULT_TOP, classes);
    ranking->kind = is_distribution(tensor, classes) ? SCORES_PROBABILITIES : SCORES_LOGITS;
    if (info_is(run, "model_info/multilabel", "True"))
        ranking->kind = SCORES_INDEPENDENT;
    // Each item uses the next one's place as it is ranked.
    ranking->classes = ARENA_NEW(&run->arena, RankedClass, (ranking->batch + 1) * ranking->count);
    REQUIRE_MEMORY(ranking->classes, error);
    const int first = first_labelled(labels, classes);
    for (int64_t item = 0; item < ranking->batch; item++) {
        RankedClass *best = ranking->classes + item * ranking->count;
        rank_item(tensor, item, classes, ranking, best);
        for (int64_t i = 0; first >= 0 && i < ranking->count; i++)
            best[i].label = label_of(labels, best[i].index - first);
    }
    return OVR_OK;
}

Status rank_outputs(Run *run, const Labels *labels, Ranking **rankings, Error *error) {
    *rankings = ARENA_NEW(&run->arena, Ranking, run->output_count);
    REQUIRE_MEMORY(*rankings, error);
    int64_t most_classes = 0;
    bool labelled = false;
    for (int i = 0; i < run->output_count; i++) {
        const Tensor *tensor = &run->outputs[i];
        const int64_t classes = class_count(tensor);
        if (classes == 0)
            continue;
        most_classes = max_i64(most_classes, classes);
        labelled = labelled || first_labelled(labels, classes) >= 0;
        if (holds_scores(run, labels, tensor, classes))
            TRY(rank(run, labels, tensor, classes, &(*rankings)[i], error));
    }
    REQUIRE(labelled || !labels->path || !most_classes, error,
            "%s has %d labels, but the model has %" PRId64 " classes; it needs one line for each",
            labels->path, labels->count, most_classes);
    return OVR_OK;
}
