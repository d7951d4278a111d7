// Priors, proposals, region pooling and the output layers of detectors.
#include "ir_reader/legacy/translation.h"

#include <inttypes.h>

// Today's ops take the sizes of the grid and the image, where old layers took the tensors.
static Value *plane_size(Translation *t, Value *tensor) {
    require(t, tensor->shape.rank == 4, "its inputs must have rank 4");
    return dims_of(t, tensor, 2, 4);
}

static Value *place_priors(Translation *t, const char *pattern, Value *image_size) {
    Value *priors = APPLY(t, pattern, plane_size(t, t->in[0]), image_size);
    return APPLY(t, "Unsqueeze-1", priors, axis_range(t, 0, 1));
}

// The attribute's numbers over the image's height, written without a decimal point, which would
// depend on the locale.
static const char *in_heights(Translation *t, const char *name) {
    enum { MOST_SIZES = 64 };
    const Floats sizes = attr_floats(t->attributes, name);
    const double height = (double)max_i64(t->in[1]->shape.dims[2], 1);
    const char *text = sizes.count ? "" : "0";
    for (int i = 0; i < sizes.count && require(t, i < MOST_SIZES, "%s is too long", name); i++)
        text = TEXT(t, "%s%s%" PRId64 "e-12", text, i ? "," : "",
                    saturating_truncate(sizes.items[i] / height * 1e12));
    return text;
}

// With MXNet's rules, sizes were in pixels too. Today they are shares of the image's height.
static Value *prior_box(Translation *t) {
    const char *sizes = attr_bool(t->attributes, "scale_all_sizes", true)
                            ? "scale_all_sizes=true min_size=$ step=$|0"
                            : TEXT(t, "scale_all_sizes=false min_size=%s step=%s",
                                   in_heights(t, "min_size"), in_heights(t, "step"));
    return place_priors(t, TEXT(t, "%s %s", t->form->op, sizes), plane_size(t, t->in[1]));
}

static Value *prior_box_clustered(Translation *t) {
    int64_t size[] = {attr_int_from(t->attributes, "img_h", 0, 0),
                      attr_int_from(t->attributes, "img_w", 0, 0)};
    Value *image_size = plane_size(t, t->in[1]);
    if (size[0] || size[1]) {
        for (int i = 0; i < 2; i++)
            size[i] = size[i] ? size[i] : t->in[1]->shape.dims[2 + i];
        image_size = integers(t, size, 2);
    }
    return place_priors(t, t->form->op, image_size);
}

// The old engine read its inputs as flat memory.
static Value *detection_output(Translation *t) {
    enum { PRIORS = 2 };
    const Shape *given = &t->in[PRIORS]->shape;
    if (!require(t, given->rank >= 3, "its priors must have rank 3"))
        return NULL;
    Value *priors =
        reshaped(t, t->in[PRIORS],
                 &SHAPE(given->dims[0], given->dims[1], shape_product(given, 2, given->rank)));
    if (given->dims[1] > 1 && attr_bool(t->attributes, "variance_encoded_in_target", false))
        priors = emit_slice(t->emitter, priors, 1, 0, 1);
    for (int i = 0; i < t->in_count; i++)
        t->in[i] = i == PRIORS ? priors : flattened(t, t->in[i]);
    return apply(t, t->form->op, t->in, t->in_count);
}

// The height, the width and up to `most - 2` scales, from the first row.
static Value *image_info(Translation *t, int64_t most) {
    const Shape *shape = &t->in[2]->shape;
    Value *flat = reshaped(t, t->in[2], &SHAPE(shape_count(shape)));
    const int64_t row = shape_product(shape, shape->rank > 1, shape->rank);
    return emit_slice(t->emitter, flat, 0, 0, min_i64(row, most));
}

static Value *proposal(Translation *t) {
    return APPLY(t, t->form->op, t->in[0], t->in[1], image_info(t, 4));
}

// A Proposal with fixed anchors, which takes its scores and deltas in either order.
static Value *simpler_nms(Translation *t) {
    const bool is_swapped = shape_count(&t->in[0]->shape) > shape_count(&t->in[1]->shape);
    Value *info = APPLY(t, "Floor-1", image_info(t, 3));
    return APPLY(t, t->form->op, t->in[is_swapped], t->in[!is_swapped], info);
}

static Value *ps_roi_pooling(Translation *t) {
    const bool is_deformable =
        attr_enum(t->attributes, "mode", "average,bilinear|bilinear_deformable", 0);
    const bool has_offsets = is_deformable && !attr_bool(t->attributes, "no_trans", true);
    if (!require(t, t->in_count >= 2 + has_offsets, "it has no offsets"))
        return NULL;
    const char *op =
        is_deformable ? "DeformablePSROIPooling-1 trans_std=$|1 part_size=$|1" : "PSROIPooling-1";
    return apply(t, TEXT(t, "%s %s", op, t->form->op), t->in, 2 + has_offsets);
}

// Its output is declared flat or not, whatever the attributes say.
static Value *region_yolo(Translation *t) {
    return reshaped(t, apply(t, t->form->op, t->in, 1), &t->shape);
}

const LayerForm DETECTION_FORMS[] = {
    {"PriorBox", "..",
     "PriorBox-1 max_size=$ aspect_ratio=$ fixed_size=$ fixed_ratio=$ density=$ variance=$ "
     "flip=$|false clip=$|false offset=$|0.5",
     prior_box},
    {"PriorBoxClustered", "..",
     "PriorBoxClustered-1 width=$ height=$ variance=$ clip=$|false offset=$|0.5 step=$|0 "
     "step_h=$|0 step_w=$|0",
     prior_box_clustered},
    {"DetectionOutput", "fff?ff",
     "DetectionOutput-1 num_classes=$ background_label_id=$|0 top_k=$|-1 keep_top_k=$|-1 "
     "nms_threshold=$ confidence_threshold=$|-3e38 objectness_score=$|0 "
     "code_type=$|caffe.PriorBoxParameter.CORNER share_location=$|true "
     "variance_encoded_in_target=$|false clip_before_nms=$|$clip|false clip_after_nms=$|false "
     "decrease_label_id=$|false normalized=$|true input_height=$|1 input_width=$|1",
     detection_output},
    {"Proposal", "fff",
     "Proposal-4 base_size=$ feat_stride=$ min_size=$ ratio=$ scale=$ pre_nms_topn=$ "
     "post_nms_topn=$ nms_thresh=$ box_coordinate_scale=$|1 box_size_scale=$|1 "
     "clip_before_nms=$|true clip_after_nms=$|false normalize=$|false framework=$",
     proposal},
    {"SimplerNMS", "fff",
     "Proposal-4 base_size=16 feat_stride=$ min_size=$min_bbox_size ratio=0.5,1,2 scale=$ "
     "pre_nms_topn=$ post_nms_topn=$ nms_thresh=$iou_threshold",
     simpler_nms},
    {"ROIPooling", "ff", "ROIPooling-2 pooled_h=$ pooled_w=$ spatial_scale=$ method=$|max"},
    {"PSROIPooling", "ff?f",
     "mode=$|average output_dim=$ group_size=$|1 spatial_scale=$ spatial_bins_x=$|1 "
     "spatial_bins_y=$|1",
     ps_roi_pooling},
    {"RegionYolo", "f",
     "RegionYolo-1 classes=$ coords=$ num=$ do_softmax=$|true mask=$ anchors=$ axis=1 end_axis=3",
     region_yolo},
    {"ReorgYolo", "f", "ReorgYolo-2 stride=$"},
    {"ExperimentalDetectronDetectionOutput", "ffff",
     "ExperimentalDetectronDetectionOutput-6 num_classes=$ score_threshold=$ nms_threshold=$ "
     "post_nms_count=$ max_detections_per_image=$ max_delta_log_wh=$ deltas_weights=$ "
     "class_agnostic_box_regression=$|false"},
    {"ExperimentalDetectronGenerateProposalsSingleImage", "ffff",
     "ExperimentalDetectronGenerateProposalsSingleImage-6 min_size=$ nms_threshold=$ "
     "pre_nms_count=$ post_nms_count=$"},
    {"ExperimentalDetectronPriorGridGenerator", "fff",
     "ExperimentalDetectronPriorGridGenerator-6 flatten=$|true h=$|0 w=$|0 stride_x=$|0 "
     "stride_y=$|0"},
    {"ExperimentalDetectronROIFeatureExtractor", "ff+",
     "ExperimentalDetectronROIFeatureExtractor-6 output_size=$ pyramid_scales=$ sampling_ratio=$ "
     "aligned=$|false"},
    {"ExperimentalDetectronTopKROIs", "ff", "ExperimentalDetectronTopKROIs-6 max_rois=$|0"},
    {0},
};
