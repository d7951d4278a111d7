// The random layers whose kernels are not products.
#pragma once

#include "tests/kernels/layer_parts.h"

void pool_layer(Script *s);
void resize_layer(Script *s);
void elementwise_layer(Script *s);
void exact_elementwise_layer(Script *s);
void conversion_layer(Script *s);
void top_k_layer(Script *s);
void sliced_layer(Script *s);
void sampling_layer(Script *s);
void composite_layer(Script *s);
void einsum_layer(Script *s);
void shuffle_layer(Script *s);
void fake_quantize_layer(Script *s);
void reduction_layer(Script *s);
void normalization_layer(Script *s);
void long_norm_layer(Script *s);
void movement_layer(Script *s);
