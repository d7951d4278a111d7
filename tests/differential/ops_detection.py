"""Generators for the detection ops. They stay clear of the cases in docs/differences.md."""

from typing import Any

import numpy as np
from case import INDEX_TYPES, Arrays, Case, Outputs, generator
from ir import Value


def reals(g: Case, count: int, low: float, high: float) -> list[float]:
    return [g.real(low, high) for _ in range(count)]


def scores(g: Case, *shape: int) -> Value:
    """Well apart, since the order of nearly equal scores is open."""
    count = int(np.prod(shape))
    values = (g.rng.permutation(count) + g.real(0.2, 0.8)) / count
    return g.parameter(values.reshape(shape), "f32")


def corners(g: Case, shape: list[int], extent: float, start: float = 0) -> np.ndarray:
    """Boxes that start in the first half of the extent, so that many overlap."""
    near = g.array([*shape, 2], "f32", start, extent / 2)
    return np.concatenate([near, near + g.array([*shape, 2], "f32", extent / 8, extent / 2)], -1)


def turned_boxes(g: Case, shape: list[int], extent: float) -> np.ndarray:
    centres_and_sizes = g.array([*shape, 4], "f32", extent / 8, extent)
    return np.concatenate([centres_and_sizes, g.array([*shape, 1], "f32", -4, 4)], -1)


def box_input(g: Case, boxes: np.ndarray) -> Value:
    """OpenVINO must know the last dimension."""
    return g.parameter(boxes, "f32", static=True)


def limit(g: Case, most: int) -> int:
    return g.choice((-1, g.integer(1, most)))


def flags(g: Case, names: str) -> dict[str, Any]:
    return {name: g.chance() for name in names.split()}


def place_priors(g: Case, **attributes: Any) -> Outputs:
    index_type = g.choice(INDEX_TYPES)
    return g.op(
        g.const(g.integers(2, 1, 4), index_type),
        g.setting(g.integers(2, 20, 60), index_type),
        clip=g.chance(),
        offset=g.real(0, 1),
        variance=reals(g, g.choice((0, 1, 4)), 0.1, 0.3),
        **attributes,
    )


@generator("PriorBox", 1, 8)
def prior_box(g: Case) -> Outputs:
    ratios = [g.choice((0.5, 1, 2, 3)) for _ in range(g.integer(0, 3))]
    attributes = flags(g, "flip min_max_aspect_ratios_order" if g.version == 8 else "flip")
    count = g.integer(1, 3)
    attributes["step"] = g.choice((0, g.real(4, 16)))
    if g.chance(0.5):
        attributes["min_size"] = reals(g, count, 4, 16)
        attributes["max_size"] = reals(g, g.integer(0, count), 16, 40)
    elif g.chance():
        attributes |= {"scale_all_sizes": False, "min_size": reals(g, count, 0.1, 0.9)}
        attributes["step"] = g.choice((-1, 0, g.real(0.1, 0.3)))
    else:
        attributes |= {"fixed_size": reals(g, count, 4, 30), "density": g.integers(count, 1, 3)}
        if g.chance():
            ratios, attributes["fixed_ratio"] = [], reals(g, 1, 0.5, 2)
    return place_priors(g, aspect_ratio=ratios, **attributes)


@generator("PriorBoxClustered", 1)
def prior_box_clustered(g: Case) -> Outputs:
    count = g.integer(1, 4)
    steps = {name: g.choice((0, g.real(4, 16))) for name in ("step", "step_w", "step_h")}
    return place_priors(g, width=reals(g, count, 4, 40), height=reals(g, count, 4, 40), **steps)


@generator("ExperimentalDetectronPriorGridGenerator", 6)
def prior_grid(g: Case) -> Outputs:
    rows, columns, priors = g.integers(3, 1, 4)
    h, w = g.integer(0, rows), g.integer(0, columns)
    used = (h or rows) * (w or columns) * priors * 4
    g.canonical = lambda outputs: [outputs[0].reshape(-1)[:used], np.array(outputs[0].shape)]
    return g.op(
        g.tensor([priors, 4]),
        g.tensor([1, 2, rows, columns]),
        g.tensor([1, 3, *g.integers(2, 8, 20)]),
        h=h,
        w=w,
        flatten=g.chance(),
        stride_x=g.choice((0, 4.5)),
        stride_y=g.choice((0, 3)),
    )


@generator("RegionYolo", 1)
def region_yolo(g: Case) -> Outputs:
    regions, classes, softmax = g.integer(1, 3), g.integer(1, 4), g.chance()
    shape = [g.integer(1, 2), regions * (classes + 5), *g.integers(2, 1, 4)]
    axis = g.integer(0, 3)
    return g.op(
        g.tensor(shape, g.choice(("f32", "f32", "f16"))),
        anchors=[1, 2],
        coords=4,
        classes=classes,
        num=regions if softmax else 9,
        do_softmax=softmax,
        mask=[] if softmax else g.sample(9, regions),
        axis=axis,
        end_axis=g.either_end(g.integer(axis, 3), 4),
    )


@generator("DetectionOutput", 1, 8)
def detection_output(g: Case) -> Outputs:
    images, priors, classes = g.integer(1, 3), g.integer(1, 30), g.integer(2, 4)
    a = flags(g, "variance_encoded_in_target share_location clip_before_nms clip_after_nms")
    a |= {"normalized": g.chance(0.7), "decrease_label_id": g.chance(0.3)}
    refined = a["normalized"] and g.chance(0.3)
    table = corners(g, [g.choice((1, images)), priors], 1 if a["normalized"] else 20)
    if not a["normalized"]:
        table = np.insert(table, 0, 0, -1)
    table = table.reshape(len(table), 1, -1)
    if not a["variance_encoded_in_target"]:
        table = np.concatenate([table, g.array(table.shape, "f32", 0.2, 1)], 1)
    locations = [images, priors * 4 * (1 if a["share_location"] else classes)]
    return g.op(
        g.tensor(locations, "f32", -0.2, 0.2),
        scores(g, images, priors * classes),
        g.operand(table),
        scores(g, images, priors * 2) if refined else None,
        g.tensor(locations, "f32", -0.1, 0.1) if refined else None,
        num_classes=classes if g.version == 1 else None,
        background_label_id=0 if a["decrease_label_id"] else g.integer(-1, classes - 1),
        top_k=limit(g, 20),
        keep_top_k=limit(g, 20),
        code_type="caffe.PriorBoxParameter." + g.choice(("CORNER", "CENTER_SIZE")),
        nms_threshold=g.real(0.1, 0.7),
        confidence_threshold=g.real(0, 0.8),
        objectness_score=g.real(0, 0.6),
        input_height=21,
        input_width=24,
        **a,
    )


@generator("ExperimentalDetectronDetectionOutput", 6)
def detectron_output(g: Case) -> Outputs:
    rois, classes = g.integer(1, 20), g.integer(2, 4)
    return g.ops(
        3,
        g.parameter(corners(g, [rois], 40)),
        g.tensor([rois, classes * 4]),
        scores(g, rois, classes),
        g.operand([[200.0, 300.0, 1.0]]),
        num_classes=classes,
        score_threshold=g.real(0, 0.8),
        nms_threshold=g.real(0.1, 0.7),
        post_nms_count=g.integer(1, 10),
        max_detections_per_image=g.integer(1, 20),
        max_delta_log_wh=g.real(0.1, 1),
        deltas_weights=reals(g, 4, 2, 10),
        class_agnostic_box_regression=g.chance(),
    )


@generator("NonMaxSuppression", 1, 3, 4, 5, 9)
@generator("NMSRotated", 13)
def non_max_suppression(g: Case) -> Outputs:
    images, classes, count = g.integer(1, 3), g.integer(1, 3), g.integer(1, 20)
    version, rotated = g.version or 0, g.name == "NMSRotated"
    most = g.integer(1, 12)
    settings = [
        g.const(most, g.choice(INDEX_TYPES)),
        g.setting(g.real(0.05, 0.7)),
        g.setting(g.real(0, 0.7)),
    ]
    attributes = flags(g, "sort_result_descending")
    if rotated:
        boxes = turned_boxes(g, [images, count], 10)
        attributes["clockwise"] = g.chance()
    else:
        boxes = g.array([images, count, 4], "f32", 1, 10)
        attributes["box_encoding"] = g.choice(("corner", "center"))
        if version == 9 and g.chance():
            settings.append(g.setting(g.real(0.1, 1)))
        settings = settings[: g.choice((2, 4, 4))]
    if version > 1:
        attributes["output_type"] = g.choice(INDEX_TYPES)
    if version < 5:
        rows = min(count, most * classes) if version < 4 else None
        g.canonical = lambda outputs: [outputs[0][outputs[0][:, 0] >= 0][:rows]]
    inputs = box_input(g, boxes), scores(g, images, classes, count)
    return g.ops(1 if version < 5 else 3, *inputs, *settings, **attributes)


def in_score_order(outputs: Arrays) -> Arrays:
    order = np.argsort(outputs[0][:, 1])
    return [outputs[0][order], outputs[1][order], outputs[2]]


@generator("MatrixNms", 8)
@generator("MulticlassNms", 8, 9)
def class_nms(g: Case) -> Outputs:
    images, classes, count = g.integer(1, 3), g.integer(1, 3), g.integer(1, 15)
    attributes = flags(g, "normalized sort_result_across_batch")
    if g.name == "MatrixNms":
        attributes["decay_function"] = g.choice(("linear", "gaussian"))
        attributes |= {"gaussian_sigma": g.real(0.5, 3), "post_threshold": g.real(0, 0.5)}
    else:
        attributes |= {"iou_threshold": g.real(0.05, 0.8), "nms_eta": g.choice((1, g.real(0.5, 1)))}
    if g.version == 9 and g.chance():
        shares = g.rng.multinomial(count, [1 / images] * images)
        inputs = [box_input(g, corners(g, [classes, count], 10)), scores(g, classes, count)]
        inputs.append(g.operand(shares, g.choice(INDEX_TYPES)))
    else:
        inputs = [box_input(g, corners(g, [images, count], 10)), scores(g, images, classes, count)]
    sorting = g.choice(("none", "classid", "score"))
    if g.name == "MatrixNms" and sorting == "classid":
        attributes["sort_result_across_batch"] = True
    if sorting == "none":
        g.canonical = in_score_order
    return g.ops(
        3,
        *inputs,
        sort_result_type=sorting,
        output_type=g.choice(INDEX_TYPES),
        score_threshold=g.real(0, 0.8),
        nms_top_k=limit(g, 10),
        keep_top_k=limit(g, 10),
        background_class=g.integer(-1, classes - 1),
        **attributes,
    )


@generator("Proposal", 1, 4)
def proposal(g: Case) -> Outputs:
    images, rows, columns = g.integer(1, 2), g.integer(2, 5), g.integer(2, 5)
    ratios, scales = reals(g, g.integer(1, 3), 0.5, 2), reals(g, g.integer(1, 2), 1, 3)
    anchors = len(ratios) * len(scales)
    g.atol = 1e-4
    # OpenVINO leaves the scores of unused rows unwritten.
    g.canonical = lambda outputs: [outputs[0], *(s[outputs[0][:, 1:].any(1)] for s in outputs[1:])]
    return g.ops(
        1 if g.version == 1 else 2,
        scores(g, images, 2 * anchors, rows, columns),
        g.tensor([images, 4 * anchors, rows, columns], "f32", -0.3, 0.3),
        g.operand([*reals(g, 2, 30, 40), *reals(g, g.integer(1, 2), 0.2, 0.8)]),
        base_size=g.integer(6, 9),
        feat_stride=g.integer(2, 6),
        ratio=ratios,
        scale=scales,
        pre_nms_topn=g.integer(1, 40),
        post_nms_topn=g.integer(1, 12),
        nms_thresh=g.real(0.2, 0.7),
        min_size=1,
        box_size_scale=g.choice((1, 5)),
        box_coordinate_scale=g.choice((1, 10)),
        framework=g.choice(("", "tensorflow")),
        **flags(g, "clip_before_nms clip_after_nms normalize"),
    )


def proposal_limits(g: Case) -> dict[str, Any]:
    g.atol = 1e-4
    counts = {"pre_nms_count": g.integer(1, 40), "post_nms_count": g.integer(1, 12)}
    return {"nms_threshold": g.real(0.2, 0.7), **counts}


@generator("GenerateProposals", 9)
def generate_proposals(g: Case) -> Outputs:
    images, anchors, rows, columns = g.integers(4, 1, 3)
    sizes = g.array([images, 2], "f32", 20, 40)
    return g.ops(
        3,
        g.parameter(np.hstack([sizes, g.array([images, g.integer(1, 2)], "f32", 0.5, 2)])),
        g.operand(corners(g, [rows, columns, anchors], 40)),
        g.tensor([images, 4 * anchors, rows, columns], "f32", -0.5, 0.5),
        scores(g, images, anchors, rows, columns),
        min_size=g.real(0, 8),
        normalized=g.chance(),
        roi_num_type=g.choice(INDEX_TYPES),
        **proposal_limits(g),
    )


@generator("ExperimentalDetectronGenerateProposalsSingleImage", 6)
def single_image_proposals(g: Case) -> Outputs:
    anchors, rows, columns = g.integers(3, 1, 4)
    return g.ops(
        2,
        g.operand(reals(g, 3, 30, 40)),
        g.operand(corners(g, [rows * columns * anchors], 40)),
        g.tensor([4 * anchors, rows, columns], "f32", -0.5, 0.5),
        scores(g, anchors, rows, columns),
        min_size=0,
        **proposal_limits(g),
    )


@generator("ExperimentalDetectronTopKROIs", 6)
def top_k_rois(g: Case) -> Outputs:
    count = g.integer(1, 20)
    return g.op(g.tensor([count, 4]), scores(g, count), max_rois=g.integer(1, count))


def features(g: Case, images: int, channels: int, low: float = -2) -> Value:
    g.atol = 1e-4
    return g.tensor([images, channels, *g.integers(2, 4, 10)], "f32", low, 2)


def numbered_boxes(g: Case, images: int, count: int, extent: float) -> Value:
    numbers = g.array([count, 1], "i32", 0, images - 1)
    return box_input(g, np.hstack([numbers, corners(g, [count], extent, -extent / 10)]))


@generator("ROIPooling", 2)
def roi_pooling(g: Case) -> Outputs:
    images, method = g.integer(1, 2), g.choice(("max", "bilinear"))
    return g.op(
        features(g, images, g.integer(1, 20)),
        numbered_boxes(g, images, g.integer(1, 4), 20 if method == "max" else 1.2),
        pooled_h=g.integer(1, 4),
        pooled_w=g.integer(1, 4),
        spatial_scale=g.choice((1, 0.5, 0.3)),
        method=method,
    )


@generator("ROIAlign", 3, 9)
@generator("ROIAlignRotated", 15)
def roi_align(g: Case) -> Outputs:
    images, count = g.integer(1, 2), g.integer(1, 4)
    if g.name == "ROIAlignRotated":
        boxes, attributes = turned_boxes(g, [count], 12), flags(g, "clockwise_mode")
    else:
        boxes, attributes = corners(g, [count], 16, -3), {"mode": g.choice(("avg", "max"))}
    if g.version == 9:
        attributes["aligned_mode"] = g.choice(("asymmetric", "half_pixel_for_nn", "half_pixel"))
    return g.op(
        features(g, images, g.integer(1, 20), 0 if attributes.get("mode") == "max" else -2),
        box_input(g, boxes),
        g.operand(g.array([count], g.choice(INDEX_TYPES), 0, images - 1)),
        pooled_h=g.integer(1, 4),
        pooled_w=g.integer(1, 4),
        sampling_ratio=g.integer(0, 3),
        spatial_scale=g.choice((1, 0.5, 0.3)),
        **attributes,
    )


@generator("ExperimentalDetectronROIFeatureExtractor", 6)
def roi_feature_extractor(g: Case) -> Outputs:
    levels, channels = g.integer(1, 4), g.integer(1, 20)
    return g.ops(
        2,
        g.parameter(corners(g, [g.integer(1, 6)], g.choice((200, 500, 1200)))),
        *(features(g, 1, channels) for _ in range(levels)),
        output_size=g.integer(1, 4),
        sampling_ratio=g.integer(0, 3),
        pyramid_scales=[32 << level for level in range(levels)],
        aligned=g.chance(),
    )


@generator("PSROIPooling DeformablePSROIPooling", 1)
def position_sensitive_pooling(g: Case) -> Outputs:
    images, count, size, across, down, pairs, parts = g.integers(7, 1, 3)
    g.dynamic = False  # or OpenVINO refuses
    channels = pairs * g.integer(1, 2)
    deformable = g.name == "DeformablePSROIPooling"
    mode = "bilinear_deformable" if deformable else g.choice(("average", "bilinear"))
    moves = deformable and g.chance(0.7)
    return g.op(
        features(g, images, channels * (across * down if mode == "bilinear" else size * size)),
        numbered_boxes(g, images, count, 1.2 if mode == "bilinear" else 16),
        g.tensor([count, 2 * pairs, parts, parts]) if moves else None,
        output_dim=channels,
        group_size=size,
        spatial_scale=g.choice((1, 0.5, 0.25)),
        mode=mode,
        spatial_bins_x=across,
        spatial_bins_y=down,
        trans_std=g.real(0.05, 0.3) if deformable else None,
        part_size=parts if deformable else None,
    )
