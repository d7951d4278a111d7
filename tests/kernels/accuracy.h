// The kernels' elementary functions against libm.
#pragma once

#include "kernels/kernels.h"

// Each fails the test unless all is well.
void check_activation_accuracy(const Kernels *kernels);
void check_every_half(const Kernels *kernels);
void check_special_values(const Kernels *kernels);
