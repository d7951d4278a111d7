// The descriptor that defines an op, once, for every user: the reader, constant folding, shape
// planning and the reference device.
//
// Each file ops/families/NAME.c defines `const Op NAME_ops[]`, ended by {0}. The build finds it.
#pragma once

#include "core/graph.h"
#include "ops/attributes.h"

// Row-major matrix products with CBLAS's signatures.
typedef struct Blas {
    void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);
    void (*dgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, double alpha,
                  const double *a, int lda, const double *b, int ldb, double beta, double *c,
                  int ldc);
} Blas;

// The inner loop of suppression. See find_rivals in ops/suppression.c.
typedef uint32_t RivalFinder(const float *outline, float gain, const float *sets, int *set,
                             int set_count);

// One node, applied to particular tensors.
//
// A float tensor may be held in another float type than its value declares (f16 weights beside f32
// activations, or everything in f64), and each tensor in a different one. Other types are as
// declared.
typedef struct OpCall {
    const Node *node;
    const void *attrs;
    const Tensor *in;
    Tensor *out;
    int in_count, out_count;
    Arena *scratch;           // freed after the call
    Buffer *storage;          // one per output, behind op_allocate_output
    const Blas *blas;         // or NULL, for plain loops
    RivalFinder *find_rivals; // likewise
    Error *error;
    // What an OP_DATA_DEPENDENT op may pass to parallel_for, as no device shares out its work.
    int threads; // or 0
    struct Contention *contention;
} OpCall;

typedef struct OpSlicing {
    int axes;
    unsigned inputs; // a mask of INPUT(n)
} OpSlicing;

enum OpFlag {
    OP_ANY_RANK = 1 << 0,       // `infer` copes with inputs of unknown rank
    OP_DATA_DEPENDENT = 1 << 1, // `evaluate` sizes the outputs, with op_allocate_output
    OP_READS_SHAPE = 1 << 2,    // `evaluate` needs its inputs' shapes, not their elements
    OP_VOLATILE = 1 << 3,       // may differ from run to run, so it is never folded
    OP_CONTROL = 1 << 4,        // has bodies or state, and no `evaluate`: the runtime runs it
    OP_SINK = 1 << 5,           // stays though nothing uses it
    OP_COMMUTATIVE = 1 << 6,
    OP_STRINGS = 1 << 7, // accepts string tensors
};

enum { OP_ANY = -1, NEWEST_OPSET = 17 };

#define OPSET(n) (1U << (n))
#define INPUT(n) (1U << (n))

struct Op {
    const char *name;
    // The layer types that mean this op in a file, if they are not just `name`.
    const char *spellings[3];
    // The opsets that introduced or changed it. None for an op that only transforms make.
    unsigned versions;
    int min_inputs;
    int max_inputs; // 0 means min_inputs; OP_ANY, no limit
    int outputs;    // 0 means one; OP_ANY, as many as the file lists. `parse` may change it.
    unsigned flags;
    // Inputs whose elements decide the outputs' shapes, in any version.
    unsigned shape_inputs;
    // Lets ops share functions, such as the scalar function of an elementwise op.
    const void *variant;

    // Fills a zeroed struct of `attrs_size` bytes, in the same form for every version. Optional.
    size_t attrs_size;
    void (*parse)(AttributeReader *reader, void *attrs);
    // Checks the declared input types and sets the output types, which start as input 0's.
    // Optional.
    Status (*types)(OpCall *call);
    // Checks the input shapes and sets the output shapes, which start with unknown rank. When a
    // model is read, dimensions may be DYNAMIC and shape inputs may lack values: say what follows
    // from the rest. Given static shapes and those values, the result must be static, and whatever
    // is accepted must be safe to evaluate.
    Status (*infer)(OpCall *call);
    // For an op that does more than pass over its tensors: about how many further steps, such as
    // multiply-adds, it may take. Called after `infer` has passed on static shapes. Optional.
    int64_t (*work)(const OpCall *call);
    // How many leading axes the outputs share with some inputs, such that each slice along them
    // could be evaluated apart, with the other inputs whole. Optional.
    OpSlicing (*slicing)(const OpCall *call);
    // Fills every element of the outputs, plainly. It is not called if they are all empty.
    Status (*evaluate)(OpCall *call);
};

// The op for a layer type, in any letter case, or NULL. `version` receives the newest version of
// the op up to `opset`. Opset 0 finds any op by its own name, at its newest version.
const Op *op_find(const char *type, int opset, int *version);
// Every op in turn, then NULL.
const Op *op_at(int index);

bool node_is(const Node *node, const char *op_name);
