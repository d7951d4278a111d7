// Files that hold a matrix of frames for each utterance: Kaldi's .ark, and NumPy's .npz.
#pragma once

#include "ir_reader/kaldi/stream.h"

#include <stdio.h>

typedef struct Utterance {
    const char *key;
    KaldiMatrix frames;
} Utterance;

typedef struct Utterances {
    const char *path;
    Utterance *items;
    int count;
} Utterances;

// By the extension.
bool is_utterance_file(const char *path);
// An .ark may be text or binary, and hold vectors or matrices: float, double or compressed.
Status utterances_read(const char *path, Arena *arena, Utterances *utterances, Error *error);
// Appends what an .ark file's contents hold.
Status ark_decode(const char *bytes, size_t size, Arena *arena, Utterances *list, Error *error);
// Tries the place `guess` first, since files mostly share an order. NULL if the key is not there.
const Utterance *utterances_find(const Utterances *utterances, const char *key, int guess);
// Appends one record to an .ark file.
Status ark_write(FILE *stream, const Utterance *utterance, bool as_text, Error *error);
