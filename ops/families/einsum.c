// Einstein summation, as batched matrix products of one operand after another.
#include "ops/einsum.h"
#include "ops/matrix.h"
#include "ops/support.h"

#include <string.h>

typedef uint64_t LabelSet;
_Static_assert(LABELS <= 64, "a label set has a bit for each label");

#define LABEL(label) (UINT64_C(1) << (label))

static int letter_label(char letter) {
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + LETTERS / 2 : -1;
}

// Stops at whatever cannot continue the subscript.
static const char *take_subscript(const char *text, Subscript *subscript) {
    *subscript = (Subscript){.ellipsis = NO_ELLIPSIS};
    for (;; text++) {
        if (letter_label(*text) >= 0 && subscript->count < MAX_RANK) {
            subscript->labels[subscript->count++] = letter_label(*text);
        } else if (strncmp(text, "...", 3) == 0 && subscript->ellipsis == NO_ELLIPSIS) {
            subscript->ellipsis = subscript->count;
            text += 2;
        } else if (*text != ' ') {
            return text;
        }
    }
}

// Without an arrow, the output has the ellipsis and then the letters that occur once.
static bool imply_output(const int *uses, Subscript *output) {
    *output = (Subscript){.ellipsis = 0};
    for (int label = 0; label < LETTERS; label++) {
        if (uses[label] != 1)
            continue;
        if (output->count == MAX_RANK)
            return false;
        output->labels[output->count++] = label;
    }
    return true;
}

static bool parse_equation(const char *text, int input_count, EinsumAttrs *einsum) {
    int uses[LETTERS] = {0};
    for (int input = 0; input < input_count; input++) {
        if (input > 0 && *text++ != ',')
            return false;
        text = take_subscript(text, &einsum->inputs[input]);
        for (int i = 0; i < einsum->inputs[input].count; i++)
            uses[einsum->inputs[input].labels[i]]++;
    }
    if (!*text)
        return imply_output(uses, &einsum->output);
    if (strncmp(text, "->", 2) != 0 || *take_subscript(text + 2, &einsum->output))
        return false;
    for (int i = 0; i < einsum->output.count; i++) {
        if (!uses[einsum->output.labels[i]])
            return false;
        uses[einsum->output.labels[i]] = 0; // it may not come again
    }
    return true;
}

static void parse_einsum(AttributeReader *reader, void *attrs) {
    EinsumAttrs *einsum = attrs;
    const char *equation = attr_text(reader, attr_required(reader, "equation"), "");
    einsum->inputs = ARENA_NEW(reader->arena, Subscript, reader->input_count);
    if (!einsum->inputs)
        reader->status = NO_MEMORY(reader->error);
    else
        attr_check(reader, parse_equation(equation, reader->input_count, einsum),
                   "\"%.200s\" is not an equation for %d inputs", equation, reader->input_count);
}

// Extents broadcast between operands, but not along a diagonal.
static Status measure_input(const OpCall *call, int input, int64_t *extents) {
    const Subscript *subscript = &((const EinsumAttrs *)call->attrs)->inputs[input];
    const Shape *shape = &call->in[input].shape;
    TRY(op_require_rank(call, input, subscript->count,
                        subscript->ellipsis == NO_ELLIPSIS ? subscript->count : MAX_RANK));
    for (int axis = 0; axis < shape->rank; axis++) {
        const int label = axis_label(subscript, shape->rank, axis);
        Shape extent = SHAPE(extents[label]);
        bool fits = shape_broadcast(&extent, &SHAPE(shape->dims[axis]), &extent);
        for (int other = 0; other < axis; other++)
            fits &= axis_label(subscript, shape->rank, other) != label ||
                    dims_compatible(shape->dims[other], shape->dims[axis]);
        REQUIRE(fits, call->error, "axis %d of input %d, of shape %s, conflicts with its label",
                axis, input, shape_text(shape).text);
        extents[label] = extent.dims[0];
    }
    return OVR_OK;
}

static Status measure(const OpCall *call, int64_t *extents) {
    for (int label = 0; label < LABELS; label++)
        extents[label] = 1;
    for (int input = 0; input < call->in_count; input++)
        TRY(measure_input(call, input, extents));
    return OVR_OK;
}

static Status infer_einsum(OpCall *call) {
    const EinsumAttrs *attrs = call->attrs;
    int64_t extents[LABELS];
    TRY(measure(call, extents));
    int64_t covered = 0;
    for (int i = 0; attrs->output.ellipsis != NO_ELLIPSIS && i < call->in_count; i++)
        covered = max_i64(covered, call->in[i].shape.rank - attrs->inputs[i].count);
    Shape *shape = &call->out[0].shape;
    shape->rank = attrs->output.count + (int)covered;
    if (shape->rank > MAX_RANK)
        return shape_check(shape, call->error);
    for (int axis = 0; axis < shape->rank; axis++)
        shape->dims[axis] = extents[axis_label(&attrs->output, shape->rank, axis)];
    return OVR_OK;
}

// No contraction runs over more than every label.
static int64_t einsum_work(const OpCall *call) {
    int64_t extents[LABELS];
    int64_t work = call->in_count;
    if (measure(call, extents) != OVR_OK)
        return 0;
    for (int label = 0; label < LABELS; label++)
        work = saturating_multiply(work, max_i64(extents[label], 1));
    return work;
}

// A tensor indexed by labels. It does not vary along those that are not in the set.
typedef struct {
    Tensor tensor;
    LabelSet labels;
    int64_t step[LABELS];
} Term;

static Term term_of(const Tensor *tensor, const Subscript *subscript) {
    const Strides strides = strides_dense(&tensor->shape);
    Term term = {*tensor};
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        if (tensor->shape.dims[axis] == 1)
            continue;
        const int label = axis_label(subscript, tensor->shape.rank, axis);
        term.labels |= LABEL(label);
        term.step[label] += strides.step[axis];
    }
    return term;
}

// A zeroed batch of matrices, whose three axes each run over a set of labels.
static Status new_batch(const OpCall *call, const int64_t *extents, const LabelSet *sets,
                        Term *term) {
    Shape shape = SHAPE(1, 1, 1);
    int64_t step = 1;
    *term = (Term){.labels = sets[0] | sets[1] | sets[2]};
    for (int axis = 2; axis >= 0; axis--) {
        for (int label = LABELS - 1; label >= 0; label--) {
            if (!(sets[axis] & LABEL(label)))
                continue;
            term->step[label] = step;
            step = saturating_multiply(step, extents[label]);
            shape.dims[axis] = saturating_multiply(shape.dims[axis], extents[label]);
        }
    }
    return matrix_scratch(call, shape, &term->tensor);
}

static Status copy_term(const OpCall *call, const int64_t *extents, Term *to, const Term *from) {
    Shape shape = SCALAR_SHAPE;
    Strides to_strides = {0}, from_strides = {0};
    for (int label = 0; label < LABELS; label++) {
        if (!(to->labels & LABEL(label)))
            continue;
        TRY(shape_append(&shape, extents[label], call->error));
        to_strides.step[shape.rank - 1] = to->step[label];
        from_strides.step[shape.rank - 1] = from->step[label];
    }
    strided_copy(&to->tensor, &to_strides, &from->tensor, &from_strides, &shape);
    return OVR_OK;
}

// Multiplies `b` into `a`, and sums over the labels that are not to be kept.
static Status contract(const OpCall *call, const int64_t *extents, Term *a, const Term *b,
                       LabelSet keep) {
    const LabelSet batch = a->labels & b->labels & keep;
    const LabelSet rows = a->labels & ~b->labels & keep;
    const LabelSet columns = b->labels & ~a->labels & keep;
    const LabelSet summed = (a->labels | b->labels) & ~keep;
    Term left, right;
    TRY(new_batch(call, extents, (LabelSet[]){batch, rows, summed}, &left));
    TRY(new_batch(call, extents, (LabelSet[]){batch, summed, columns}, &right));
    TRY(copy_term(call, extents, &left, a));
    TRY(copy_term(call, extents, &right, b));
    TRY(new_batch(call, extents, (LabelSet[]){batch, rows, columns}, a));
    const int64_t m = left.tensor.shape.dims[1], k = left.tensor.shape.dims[2];
    const int64_t n = right.tensor.shape.dims[2];
    for (int64_t i = 0; m && n && i < left.tensor.shape.dims[0]; i++)
        matrix_multiply(call->blas, m, n, k, matrix_at(&left.tensor, i * m * k, k),
                        matrix_at(&right.tensor, i * k * n, n),
                        matrix_at(&a->tensor, i * m * n, n));
    return OVR_OK;
}

static Status evaluate_einsum(OpCall *call) {
    const EinsumAttrs *attrs = call->attrs;
    const Term one = {{OVR_I8, SCALAR_SHAPE, &(int8_t){1}}};
    Term output = term_of(&call->out[0], &attrs->output);
    int64_t extents[LABELS];
    TRY(measure(call, extents));
    // For each input, the labels of the output and of the inputs after it.
    LabelSet *later = OP_SCRATCH(call, LabelSet, call->in_count);
    REQUIRE_MEMORY(later, call->error);
    later[call->in_count - 1] = output.labels;
    for (int i = call->in_count - 1; i > 0; i--)
        later[i - 1] = later[i] | term_of(&call->in[i], &attrs->inputs[i]).labels;
    Term product = one;
    for (int i = 0; i < call->in_count; i++) {
        Term term = term_of(&call->in[i], &attrs->inputs[i]);
        const LabelSet shared = later[i] | product.labels;
        if (term.labels & ~shared)
            TRY(contract(call, extents, &term, &one, shared));
        if (i == 0)
            product = term;
        else
            TRY(contract(call, extents, &product, &term, later[i]));
    }
    return copy_term(call, extents, &output, &product);
}

const Op einsum_ops[] = {
    {.name = "Einsum",
     .versions = OPSET(7),
     .min_inputs = 1,
     .max_inputs = OP_ANY,
     .attrs_size = sizeof(EinsumAttrs),
     .parse = parse_einsum,
     .types = op_types_all_same,
     .infer = infer_einsum,
     .work = einsum_work,
     .evaluate = evaluate_einsum},
    {0},
};
