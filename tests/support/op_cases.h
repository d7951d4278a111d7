// The op cases in tests/ops/*.cases. Each is an op with its attributes, inputs and outputs:
//
//     # a comment
//     Add-1 auto_broadcast=numpy | f32[2] 1 2 | f32[] 3 -> f32[2] 4 5
//     Split-1 num_splits=2 | i32[2] 5 6 | i32[] 0
//         -> i32[1] 5 | i32[1] 6
//     Add-1 | f32[2] 0 | f32[3] 0 -> error: do not broadcast
//
// An indented line continues the case. Tensors are written as in literals.h. Floats must match to
// 1e-5, or to two units in the last place of a narrower type. Trailing outputs may be left out.
#pragma once

#include "core/model.h"

enum { MOST_CASE_TENSORS = 16 };

typedef struct OpCase {
    Spelling spelling;
    Tensor inputs[MOST_CASE_TENSORS], outputs[MOST_CASE_TENSORS];
    int input_count, output_count;
    const char *error_words; // or NULL
} OpCase;

typedef Status OpCaseCheck(const OpCase *op_case, void *context, Error *error);

// Runs the check on every case, and fails the running test after listing those that fail.
void check_op_cases(OpCaseCheck *check, void *context);

// Adds the case's node and results to an empty graph. Inputs in the mask become parameters of the
// given shapes, and the others constants.
Status op_case_build(const OpCase *op_case, unsigned parameters, const Shape *shapes, Graph *graph,
                     Node **node, Error *error);
Status op_case_match(const OpCase *op_case, int output, const Tensor *actual, Error *error);
// Turns the status of running a case into its verdict, as it may expect an error.
Status op_case_verdict(const OpCase *op_case, Status status, Error *error);
