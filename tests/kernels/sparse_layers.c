// Layers that follow indices, cut patches or draw numbers. Some of each kind are shared out.
#include "tests/kernels/layer_parts.h"
#include "tests/kernels/layers.h"

static void scatter_layer(Script *s) {
    const int rows = between(s, 1, 60), width = channels(s, 100);
    const int updates = between(s, 0, 2) ? between(s, 1, 40) : 34000 / width;
    const char *reduction = ONE_OF(s, "none", "none", "none", "sum", "sub", "prod", "min", "max");
    input(s, "y", SHAPE(2, rows, width));
    if (between(s, 0, 3) == 0) {
        input(s, "new", SHAPE(2, updates, width));
        say(s, "at = Const i64[%d] random %d %d;", updates, -rows, rows - 1);
        say(s, "axis = Const i32[] 1; y = ScatterUpdate(y, at, new, axis);");
    } else {
        input(s, "new", SHAPE(updates, width));
        say(s, "item = Const i32[%d,1] random 0 1;", updates);
        say(s, "at = Const i32[%d,1] random %d %d;", updates, -rows, rows - 1);
        say(s, "at = Concat(item, at) axis=1;");
        say(s, "y = ScatterNDUpdate-15(y, at, new) reduction=%s;", reduction);
    }
    result(s);
}

static void say_grouping(Script *s, int bags, int picks) {
    if (sometimes(s)) { // in any order
        say(s, "bag = Const i32[%d] random 0 %d; bags = Const i32[] %d;", picks, bags - 1, bags);
        say(s, "y = EmbeddingSegmentsSum(table, at, bag, bags%s);",
            ONE_OF(s, "", ", empty", ", empty, weights"));
        return;
    }
    say(s, "offsets = Const i64[%d]", bags);
    for (int bag = 0, offset = 0; bag < bags; bag++) {
        offset += between(s, 0, 2) ? between(s, 0, (picks - offset) / 2) : 0;
        say(s, " %d", offset);
    }
    say(s, "; y = EmbeddingBagOffsets-15(table, at, offsets%s;",
        ONE_OF(s, ")", ", empty) reduction=mean", ", empty, weights)"));
}

static void bag_layer(Script *s) {
    const int bags = between(s, 1, 12), size = between(s, 1, sometimes(s) ? 5 : 300);
    weights(s, "table", SHAPE(50, channels(s, 140)), 1);
    say(s, "empty = Const i32[] %d;", between(s, -1, 1));
    if (between(s, 0, 2)) {
        input(s, "weights", SHAPE((int64_t)bags * size));
        say(s, "at = Const i32[%d] random 0 49;", bags * size);
        say_grouping(s, bags, bags * size);
    } else {
        input(s, "weights", SHAPE(bags, size));
        say(s, "at = Const i64[%d,%d] random 0 49;", bags, size);
        say(s, "y = EmbeddingBagPacked-15(table, at%s;",
            ONE_OF(s, ")", ") reduction=mean", ", weights)"));
    }
    result(s);
}

// Rounding makes ties, and the logarithm NaN and infinities.
static void decoder_layer(Script *s) {
    const int batch = between(s, 1, 5), steps = between(s, 1, 60), classes = channels(s, 400);
    const bool is_masked = sometimes(s);
    input(s, "y", is_masked ? SHAPE(steps, batch, classes) : SHAPE(batch, steps, classes));
    say(s, "%s", ONE_OF(s, "", "", "y = Floor(y);", "y = Floor(y); y = Log(y);"));
    if (is_masked) {
        say(s, "mask = Const f32[%d,%d] random 0.9 9; mask = Floor(mask);", steps, batch);
        say(s, "y = CTCGreedyDecoder(y, mask) ctc_merge_repeated=%d;", between(s, 0, 1));
    } else {
        say(s, "lengths = Const i32[%d] random 0 %d;", batch, steps);
        say(s, "y, lengths = CTCGreedyDecoderSeqLen(y, lengths) merge_repeated=%d;",
            between(s, 0, 1));
        say(s, "Result(lengths);");
    }
    say(s, "Result(y)");
}

// Whole numbers are compared exactly, and these keep every bit.
static void random_layer(Script *s) {
    say(s, "shape = Const i32[1] %d;", between(s, 1, sometimes(s) ? 70 : 50000));
    say(s, "low = Const f32[] random -2 0; high = Const f32[] random 0 3;");
    say(s, "y = RandomUniform(shape, low, high) output_type=f32");
    say(s, " global_seed=%s", ONE_OF(s, "1", "150", "18446744073709551615", "81985529216486895"));
    say(s, " op_seed=%s;", ONE_OF(s, "0", "10", "9305357566071262703"));
    say(s, "k = Const f32[] 268435456; y = Multiply(y, k);");
    say(s, "y = Convert(y) destination_type=i32; Result(y)");
}

static void patches_layer(Script *s) {
    const int items = between(s, 1, 2), planes = between(s, 1, 9), height = between(s, 9, 24);
    input(s, "y", SHAPE(items, planes, height, between(s, 9, 40)));
    say(s, "y = ExtractImagePatches(y) auto_pad=%s",
        ONE_OF(s, "valid", "same_upper", "same_lower"));
    const char *const names[] = {"rates", "sizes", "strides"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        say(s, " %s=%d", names[i], between(s, 1, 2 + 2 * i - i / 2));
        say(s, ",%d", between(s, 1, 2 + 2 * i - i / 2));
    }
    say(s, ";");
    result(s);
}

static void col2im_layer(Script *s) {
    const int side = between(s, 20, 30), stride = between(s, 1, 2),
              places = (side - 1) / stride + 1;
    input(s, "y", SHAPE(3, (int64_t)9 * 7, (int64_t)places * places));
    say(s, "size = Const i32[2] %d; kernel = Const i32[2] 3;", side);
    say(s, "y = Col2Im(y, size, kernel) strides=%d,%d pads_begin=1,1 pads_end=1,1;", stride,
        stride);
    result(s);
}

const LayerKind sparse_layers[] = {
    {"scatter of rows", scatter_layer, {"scatter of rows", "scatter"}},
    {"bags", bag_layer, {"bags"}},
    {"ctc", decoder_layer, {"ctc"}},
    {"random", random_layer, {"philox"}},
    {"image patches", patches_layer, {"copy"}},
    {"col2im", col2im_layer, {"sliced reference"}},
    {0},
};
