// Two runs compared tensor by tensor. A is the reference and B is under test.
//
// Errors grow with depth, so they do not say which layer is wrong. Each of B's steps is therefore
// judged alone: A's version of it is replayed on the inputs that it had in B.
#pragma once

#include "tools/ovcheck/comparison.h"
#include "tools/ovcheck/diff/region.h"
#include "tools/ovcheck/diff/spill.h"
#include "tools/ovcheck/engine.h"
#include "tools/ovcheck/wording.h"

// What is known of one value of one side.
typedef struct Sighting {
    const Value *partner; // the other side's, or NULL
    bool seen;
    Shape shape;
    Magnitude magnitude;
    Spilled spilled;       // B only
    Comparison comparison; // B only: against A, once both are seen
} Sighting;

typedef struct Side {
    const char *label; // "A" or "B"
    const char *path;
    Model *model;
    ovr_options options;
    const char *description; // of the device
    Tensors inputs;
    const int *input_sources; // B only: for each of its inputs, the index of A's
    const Node **layers;      // sorted by name
    int layer_count;
    // By value id:
    bool *is_data;
    Sighting *sightings;
    int *pair_of; // an index into Diff.pairs, or -1
} Side;

typedef enum {
    PAIR_INPUT,
    PAIR_AGREES,
    PAIR_ROUNDED, // differs only as much as the rounding of its constants makes it
    PAIR_WRONG,
    PAIR_REJOINS, // holds something else under the same name, since what follows agrees
} PairVerdict;

// A tensor that both runs produced. Errors are as pair_error gives them.
typedef struct Pair {
    const Value *a, *b;
    bool is_output;
    bool is_ranked;      // follows a ranking or selection, which any rounding may change
    bool is_end;         // an output, or the last tensor before a ranking
    bool reads_state;    // which earlier runs left, so that the step cannot be replayed
    bool differs_unseen; // a constant differs where these inputs do not reach it
    PairVerdict verdict;
    double total;       // between the two whole runs
    double own;         // with the same inputs; NaN if A's layers cannot be replayed
    double unexplained; // with the same inputs, and constants rounded alike
    double tolerance;   // for `unexplained`
} Pair;

enum { MOST_CAUSES = 6 };

typedef struct Finding {
    const Pair *pair;  // where the runs part, or NULL
    const Node *layer; // B's guilty one, or NULL
    Region step;       // B's layers that compute the pair
    Line headline;
    Line causes[MOST_CAUSES + 1];
    int cause_count;
} Finding;

typedef struct Diff {
    Arena arena;
    Side a, b;
    Spill spill;
    double tolerance, output_tolerance; // as given, or NaN to derive them

    // For a model with state, the runs before the one that is compared:
    const Tensors *earlier_inputs; // in A's order
    int earlier_count;
    double first_run_error;   // the largest total, which the state may carry on
    const char *unrepeatable; // why only the first run is compared, or NULL

    const char *failure; // why B stopped, or NULL
    Pair *pairs;         // in B's order
    int pair_count;
    bool parted;
    Finding finding;
} Diff;

// The stages, in order.
Status diff_pair_values(Diff *diff, Error *error);
Status diff_trace(Diff *diff, Error *error);
Status diff_judge(Diff *diff, Error *error);
Status diff_conclude(Diff *diff, Error *error);

// Fills `finding` if one file's own types give a wrong shape for these inputs and the other's do
// not.
Status diff_find_shape_fault(Diff *diff, Finding *finding, Error *error);

// Writes the layers where the runs part as a case folder, which must not exist yet.
Status diff_cut(const Diff *diff, const char *folder, Error *error);

// The end with the largest total error, or NULL.
const Pair *diff_worst_end(const Diff *diff);

// The value that a layer of this name gives, or NULL.
const Value *side_find_value(const Side *side, const char *layer, int output);

static inline const Sighting *sighting_of(const Side *side, const Value *value) {
    return &side->sightings[value->id];
}

// Floats and quantised values, as opposed to indices and booleans.
static inline bool is_quantity(ElementType type) {
    return type_is_float(type) || (type_is_integer(type) && type_bits(type) <= 8);
}

// The relative L2 error. For indices and booleans, the share of elements that differ.
double pair_error(const Pair *pair, const Comparison *comparison);

static inline bool overflows_f16(const Side *side, const Value *value) {
    return type_is_float(value->type) &&
           sighting_of(side, value)->magnitude.peak > type_highest(OVR_F16);
}
