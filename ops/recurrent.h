// The RNN, GRU and LSTM cells and sequences, in one form.
//
// With batch N, T steps, D directions, input width I, hidden size H and G gates, a sequence has
//
//     x [N,T,I]   h, c [N,D,H]   lengths [N]   w [D,G*H,I]   r [D,G*H,H]   bias [D,G*H]
//     outputs: y [N,D,T,H], zero past each length; the last h; for LSTM, the last c
//
// A sequence of length 0 gives zeros in every output. A cell has no T and D axes, no lengths and
// no y. With f, g and h the three activations:
//
//     RNN   h' = f(x w + h r + bias)
//     GRU   h' = (1 - z) * g(candidate) + z * h, where z and the reset gate go through f
//     LSTM  c' = f(forget) * c + f(input) * g(candidate),  h' = f(output) * h(c')
//
// The clip bounds the arguments of f and g, but not that of h.
#pragma once

#include "ops/op.h"

#include <inttypes.h>

typedef enum { RECURRENT_RNN, RECURRENT_GRU, RECURRENT_LSTM } RecurrentCell;
typedef enum { RECURRENT_FORWARD, RECURRENT_REVERSE, RECURRENT_BIDIRECTIONAL } RecurrentDirection;
typedef enum { RECURRENT_SIGMOID, RECURRENT_TANH, RECURRENT_RELU } RecurrentActivation;

// The order of the gates in the weights and the bias, in every version.
enum { LSTM_FORGET, LSTM_INPUT, LSTM_CANDIDATE, LSTM_OUTPUT, LSTM_GATES };
enum { GRU_UPDATE, GRU_RESET, GRU_CANDIDATE, GRU_GATES };

enum { RECURRENT_ABSENT = -1 };

// The position of each input, or RECURRENT_ABSENT.
typedef struct RecurrentInputs {
    int x, h, c, lengths, w, r, bias;
    int peepholes; // version 1 of LSTM: [D,3*H], weighing c in the forget, input and output gates
} RecurrentInputs;

typedef struct RecurrentAttrs {
    RecurrentCell cell;
    bool is_sequence;
    int gates;
    int64_t hidden_size;
    RecurrentDirection direction;
    RecurrentActivation activations[3];
    double clip; // INFINITY for none
    // GRU: the reset gate scales h r and a fourth block of the bias, instead of h.
    bool linear_before_reset;
    bool input_forget; // version 1 of LSTM: the input gate is 1 - f(forget)
    RecurrentInputs inputs;
} RecurrentAttrs;

static inline Status recurrent_check_length(int64_t length, int64_t steps, Error *error) {
    REQUIRE(length >= 0 && length <= steps, error,
            "the sequence length %" PRId64 " is not between 0 and %" PRId64, length, steps);
    return OVR_OK;
}

static inline int recurrent_directions(const RecurrentAttrs *attrs) {
    return attrs->direction == RECURRENT_BIDIRECTIONAL ? 2 : 1;
}
