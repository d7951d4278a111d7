/* ovrun: an inference runtime for OpenVINO IR.
 *
 * Read a model, compile it, make a request, bind the inputs, run:
 *
 *     ovr_model_read -> ovr_compile -> ovr_request_create -> ovr_request_set_input ->
 * ovr_request_run
 *
 * Errors. A call that can fail returns a status and describes the cause in `error`, which must not
 * be NULL. The library never prints, exits or aborts.
 *
 * Ownership. Each object keeps alive what it was made from, so they can be freed in any order.
 * Freeing NULL does nothing. A returned pointer lives as long as its object unless it says
 * otherwise.
 *
 * Threads. Any number of threads may use a model or a compiled model through a const pointer.
 * A request belongs to one thread at a time.
 */
#ifndef OVRUN_H
#define OVRUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OVR_API __attribute__((visibility("default")))

OVR_API const char *ovr_version(void);

/* ---- Errors ---- */

typedef enum ovr_status {
    OVR_OK,
    OVR_INVALID,     /* a malformed model, input or argument */
    OVR_UNSUPPORTED, /* well formed, but beyond what ovrun implements or past a stated limit */
    OVR_NO_MEMORY,
    OVR_IO,     /* a file could not be read or written */
    OVR_STOPPED /* at the wish of ovr_observer.should_stop */
} ovr_status;

typedef struct ovr_error {
    char message[1024];
} ovr_error;

/* ---- Tensors ---- */

/* Types under 8 bits are packed as in an IR's .bin file. A boolean takes one byte. */
typedef enum ovr_type {
    OVR_UNDEFINED,
    OVR_BOOLEAN,
    OVR_F64,
    OVR_F32,
    OVR_F16,
    OVR_BF16,
    OVR_F8E4M3,
    OVR_F8E5M2,
    OVR_F8E8M0,
    OVR_F4E2M1,
    OVR_NF4,
    OVR_I64,
    OVR_I32,
    OVR_I16,
    OVR_I8,
    OVR_I4,
    OVR_U64,
    OVR_U32,
    OVR_U16,
    OVR_U8,
    OVR_U6,
    OVR_U4,
    OVR_U3,
    OVR_U2,
    OVR_U1,
    OVR_STRING /* the elements are ovr_string */
} ovr_type;

typedef struct ovr_string {
    const char *bytes; /* not terminated */
    size_t size;
} ovr_string;

enum { OVR_MAX_RANK = 12, OVR_DYNAMIC = -1 };

/* In a model's ports, the rank or any dimension may be OVR_DYNAMIC. */
typedef struct ovr_shape {
    int rank;
    int64_t dims[OVR_MAX_RANK];
} ovr_shape;

/* Dense and row-major. A tensor does not own its data. */
typedef struct ovr_tensor {
    ovr_type type;
    ovr_shape shape;
    void *data;
} ovr_tensor;

/* The name that IR files use, such as "f32". */
OVR_API const char *ovr_type_name(ovr_type type);
/* 0 if the shape is not known, and SIZE_MAX if it has more than 2^40 elements. */
OVR_API size_t ovr_tensor_bytes(const ovr_tensor *tensor);
/* Writes the values as `type` to `data`, which must have room for them. One float type rounds to
 * another. Any other conversion fails at a value that `type` cannot hold exactly. */
OVR_API ovr_status ovr_tensor_convert(const ovr_tensor *tensor, ovr_type type, void *data,
                                      ovr_error *error);

/* ---- Models ---- */

typedef struct ovr_model ovr_model;

typedef struct ovr_port {
    const char *name; /* the first of `names`, or "" */
    const char *const *names;
    int name_count;
    ovr_type type;
    ovr_shape shape;
    const char *layout; /* such as "[N,C,H,W]", or "" where the model does not say */
} ovr_port;

/* A NULL `bin_path` means the .bin beside the .xml. That file is mapped, so it must not be
 * rewritten in place while the model or anything made from it lives. */
OVR_API ovr_status ovr_model_read(const char *xml_path, const char *bin_path, ovr_model **model,
                                  ovr_error *error);
/* `weights` is not copied: it must outlive the model and everything made from it. */
OVR_API ovr_status ovr_model_read_memory(const void *xml, size_t xml_size, const void *weights,
                                         size_t weights_size, ovr_model **model, ovr_error *error);
OVR_API void ovr_model_free(ovr_model *model);

OVR_API int ovr_model_input_count(const ovr_model *model);
OVR_API int ovr_model_output_count(const ovr_model *model);
/* An index out of range gives a port of type OVR_UNDEFINED. */
OVR_API ovr_port ovr_model_input(const ovr_model *model, int index);
OVR_API ovr_port ovr_model_output(const ovr_model *model, int index);
/* The index of the port with this name, or -1. */
OVR_API int ovr_model_find_input(const ovr_model *model, const char *name);
OVR_API int ovr_model_find_output(const ovr_model *model, const char *name);
/* An entry of the model's rt_info, such as "model_info/labels", or NULL. */
OVR_API const char *ovr_model_info(const ovr_model *model, const char *path);
/* The .bin file as it is mapped. `*size` is 0 if there is none, or the model came from memory. */
OVR_API const void *ovr_model_weights(const ovr_model *model, size_t *size);

/* Gives every input a new shape, which may be dynamic and has no bounds. On failure the model is
 * unchanged. Models that are already compiled are not affected. */
OVR_API ovr_status ovr_model_reshape(ovr_model *model, const ovr_shape *input_shapes,
                                     ovr_error *error);
/* Reshapes the N dimension of each input's layout, or its first dimension if it has no layout. */
OVR_API ovr_status ovr_model_set_batch(ovr_model *model, int64_t batch, ovr_error *error);

/* ---- Compiled models ---- */

typedef struct ovr_compiled ovr_compiled;

/* A field left zero takes its default. */
typedef struct ovr_options {
    const char *device;        /* "CPU" (default), "GNA" or "REF" */
    const char *precision;     /* "f32" (default) or "fast"; REF also takes "f16" and "f64" */
    int threads;               /* for each request; by default ovr_available_threads() */
    const char *const *config; /* "KEY=VALUE" strings, ended by NULL */
    /* Typical inputs, from which a device that computes in integers chooses its scales: for each of
     * `calibration_runs` consecutive runs, one tensor per model input. Read only while compiling.
     */
    const ovr_tensor *calibration;
    int calibration_runs;
} ovr_options;

/* The name of each device in turn, and then NULL. */
OVR_API const char *ovr_device_name(int index);
/* The processors that affinity and the cgroup's quota leave to this process. */
OVR_API int ovr_available_threads(void);

/* `options` may be NULL. */
OVR_API ovr_status ovr_compile(const ovr_model *model, const ovr_options *options,
                               ovr_compiled **compiled, ovr_error *error);
OVR_API void ovr_compiled_free(ovr_compiled *compiled);
/* What will run, for people: "CPU (avx512), f32, 2 threads". */
OVR_API const char *ovr_compiled_description(const ovr_compiled *compiled);

typedef struct ovr_assignment {
    const char *layer;
    const char *op;
    const char *device;
} ovr_assignment;

/* Where each layer runs, for a device that leaves some to another; any other device lists none.
 * NULL if the index is out of range. */
OVR_API const ovr_assignment *ovr_compiled_assignment(const ovr_compiled *compiled, int index);

/* ---- Requests ---- */

typedef struct ovr_request ovr_request;

OVR_API ovr_status ovr_request_create(const ovr_compiled *compiled, ovr_request **request,
                                      ovr_error *error);
OVR_API void ovr_request_free(ovr_request *request);

/* Binds the caller's data without a copy, for this run and later ones. The type must be the
 * port's, and the data aligned for it. The data is only read. */
OVR_API ovr_status ovr_request_set_input(ovr_request *request, int index, const ovr_tensor *tensor,
                                         ovr_error *error);
/* Makes runs write an output into the caller's buffer, which must not overlap an input. A run
 * fails if the output needs more than `capacity` bytes. NULL returns to the request's own buffer.
 */
OVR_API ovr_status ovr_request_set_output(ovr_request *request, int index, void *data,
                                          size_t capacity, ovr_error *error);
/* A run that fails leaves the state as it was and the request usable. */
OVR_API ovr_status ovr_request_run(ovr_request *request, ovr_error *error);
/* An output of the last run, valid until the next. It may be bound as an input of that next run.
 * NULL if the index is out of range or the last run did not succeed. */
OVR_API const ovr_tensor *ovr_request_output(const ovr_request *request, int index);

/* Memory that the library allocated. A zeroed one is empty. */
typedef struct ovr_buffer {
    void *data;
    size_t capacity;
} ovr_buffer;

/* Exchanges the request's own buffer for an output with the caller's, which is empty or came from
 * an earlier exchange. After a run, that keeps the output's data for as long as the caller likes,
 * without a copy; before one, it returns a buffer for reuse. Strings' characters are not kept. */
OVR_API void ovr_request_swap_output(ovr_request *request, int index, ovr_buffer *buffer);
OVR_API void ovr_buffer_free(ovr_buffer *buffer);

/* ---- State: the variables that ReadValue and Assign carry from one run to the next ---- */

OVR_API int ovr_request_state_count(const ovr_request *request);
OVR_API const char *ovr_request_state_name(const ovr_request *request, int index);
/* OVR_UNDEFINED if the index is out of range. */
OVR_API ovr_type ovr_request_state_type(const ovr_request *request, int index);
/* Valid until the request next runs or its state is written. Fails for a variable that takes its
 * first value from the graph and has not been run or written since the last reset. */
OVR_API ovr_status ovr_request_get_state(ovr_request *request, int index, ovr_tensor *tensor,
                                         ovr_error *error);
/* Copies the tensor. */
OVR_API ovr_status ovr_request_set_state(ovr_request *request, int index, const ovr_tensor *tensor,
                                         ovr_error *error);
/* Gives a variable its first value again. An index out of range does nothing. */
OVR_API void ovr_request_reset_variable(ovr_request *request, int index);
OVR_API void ovr_request_reset_state(ovr_request *request);

/* ---- Looking inside a run ---- */

typedef struct ovr_step_report {
    const char *layer;  /* for fused layers, the last of them */
    const char *op;     /* for fused layers, the main one */
    const char *kernel; /* "reference" where no tuned kernel applied */
    double seconds;
    double flops; /* of the direct algorithm; 0 where it is not counted */
} ovr_step_report;

typedef struct ovr_activation {
    const char *layer;
    const char *op;
    int output_index;
    const char *const *names;
    int name_count;
    ovr_tensor tensor;
} ovr_activation;

/* The callbacks run on the thread that runs the request, and their arguments last for the call.
 * Observing changes no fusion and no result, so tensors inside a fused step are not reported. */
typedef struct ovr_observer {
    void (*on_step)(void *user, const ovr_step_report *step);
    void (*on_activation)(void *user, const ovr_activation *activation);
    void *user;
    /* How many of a layer's values an integer device has just clipped, if any. */
    void (*on_saturation)(void *user, const char *layer, int64_t count);
    /* Asked between steps, while other threads wait, so it must be quick. True fails the run. */
    bool (*should_stop)(void *user);
} ovr_observer;

/* Any callback may be NULL. A NULL observer stops observing. */
OVR_API void ovr_request_observe(ovr_request *request, const ovr_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
