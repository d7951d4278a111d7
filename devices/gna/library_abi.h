// As much of the binary interface of libGNA 3 as ovrun uses. Its own headers are C++.
#pragma once

#include <stdint.h>

enum { GNA2_SUCCESS = 0, GNA2_SATURATED = 2 };
enum { GNA2_VERSION_2_0 = 0x20, GNA2_VERSION_3_0 = 0x30 };
enum { GNA2_CONVOLUTION = 1, GNA2_COPY, GNA2_AFFINE, GNA2_DIAGONAL, GNA2_TRANSPOSITION = 7 };
enum { GNA2_INT8 = 3, GNA2_INT16, GNA2_INT32, GNA2_COMPOUND_BIAS = 12, GNA2_SEGMENT };
enum { GNA2_MAX_POOLING = 1, GNA2_SUM_POOLING };
enum { GNA2_HARDWARE = 2, GNA2_AVX2, GNA2_AVX, GNA2_SSE4, GNA2_GENERIC };

// The order of an operation's operands, and of a convolution's parameters.
enum { GNA2_INPUT, GNA2_OUTPUT, GNA2_WEIGHTS, GNA2_BIASES, GNA2_SEGMENTS, GNA2_OPERANDS };
enum {
    GNA2_STRIDE,
    GNA2_BIAS_MODE,
    GNA2_POOLING,
    GNA2_POOL_WINDOW,
    GNA2_POOL_STRIDE,
    GNA2_PARAMETERS
};

typedef struct Gna2Shape {
    uint32_t rank;
    uint32_t dims[8];
} Gna2Shape;

typedef struct Gna2Tensor {
    Gna2Shape shape;
    int mode;
    char layout[8];
    int type;
    void *data;
} Gna2Tensor;

typedef struct Gna2Operation {
    int type;
    const Gna2Tensor **operands;
    uint32_t operand_count;
    void **parameters;
    uint32_t parameter_count;
} Gna2Operation;

typedef struct Gna2Model {
    uint32_t operation_count;
    Gna2Operation *operations;
} Gna2Model;

typedef struct Gna2ModelError {
    int item;
    int32_t operation, operand, parameter, dimension, properties[4];
    int reason;
    int64_t value;
} Gna2ModelError;

// Each is exported with the prefix Gna2, and returns a status.
#define FOR_EACH_GNA2_FUNCTION(X)                                                                  \
    X(StatusGetMessage, int status, char *text, uint32_t capacity)                                 \
    X(DeviceGetVersion, uint32_t device, int *version)                                             \
    X(DeviceOpen, uint32_t device)                                                                 \
    X(DeviceCreateForExport, int version, uint32_t *device)                                        \
    X(DeviceClose, uint32_t device)                                                                \
    X(MemoryAlloc, uint32_t bytes, uint32_t *granted, void **memory)                               \
    X(MemoryFree, void *memory)                                                                    \
    X(ModelCreate, uint32_t device, const Gna2Model *model, uint32_t *id)                          \
    X(ModelGetLastError, Gna2ModelError *error)                                                    \
    X(ModelRelease, uint32_t model)                                                                \
    X(RequestConfigCreate, uint32_t model, uint32_t *config)                                       \
    X(RequestConfigSetAccelerationMode, uint32_t config, int mode)                                 \
    X(RequestConfigRelease, uint32_t config)                                                       \
    X(RequestEnqueue, uint32_t config, uint32_t *request)                                          \
    X(RequestWait, uint32_t request, uint32_t milliseconds)
