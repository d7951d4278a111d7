// Feeds one utterance after another to a model that takes frames.
#pragma once

#include "tools/common/utterances.h"
#include "tools/ovrun/run.h"

typedef struct Scorer {
    Run *run;
    int input_count, output;
    Utterances *files;    // by input. The first sets the keys and the numbers of frames.
    KaldiMatrix *current; // by input
    Tensor *blocks;       // by input: the frames of one run
    int64_t left_context, right_context, frames_per_run;
    bool has_fixed_shape;
    Buffer scores;
} Scorer;

// Reads the run's input files, and compiles its model.
Status scorer_start(Scorer *scorer, Error *error);
// The scores last until the next call.
Status scorer_score(Scorer *scorer, int index, Utterance *scores, Error *error);
