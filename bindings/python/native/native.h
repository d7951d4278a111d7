// ovrun._native: ovrun.h for the Python package, which gives it its conveniences.
//
// Handles are capsules. Arrays come and go through the buffer protocol, so NumPy's headers are not
// needed. As in Python's own API, a function that returns NULL or false has set an exception.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <ovrun.h>

// Functions take their arguments in a tuple.
typedef PyObject *Function(PyObject *module, PyObject *arguments);

// ---- support.c ----

// Raises the package's exception for the status, unless that is OVR_OK.
bool succeeded(ovr_status status, const ovr_error *error);
// Raises the base of the package's exceptions.
bool refuse(const char *message);
PyObject *none_if(bool is_done);
// Zeroed, and freed with PyMem_Free.
void *allocate(size_t count, size_t item_size);
// `contents` is the address of a pointer, which is set to the capsule's `size` zeroed bytes.
PyObject *capsule_create(const char *name, size_t size, PyCapsule_Destructor destroy,
                         void *contents);
PyObject *text_to_python(const char *text);
// Appends `item` and gives up the reference to it. NULL, for an item that was not made, fails.
bool append_new(PyObject *list, PyObject *item);

// ---- module.c ----

PyTypeObject *block_type(PyObject *module);

// ---- block.c ----

// Lends memory to an array, and keeps it alive.
typedef struct Block {
    PyObject base;
    ovr_buffer buffer;
    size_t size;
    PyObject *owner; // if set, the memory is that object's, and read-only
} Block;

PyObject *block_type_create(void);
Block *block_create(PyObject *module);

// ---- tensors.c ----

// A Python value seen as a tensor. A zeroed Loan is empty.
typedef struct Loan {
    ovr_tensor tensor;
    Py_buffer view;
    PyObject *strings;
    void *copy;
} Loan;

// `value` is a C-contiguous buffer, which is copied only if it has another type. For strings, it
// is a shape and a tuple of bytes. `name` is for messages. A failure leaves the loan empty.
bool loan_open(Loan *loan, PyObject *value, ovr_type type, const char *name);
void loan_close(Loan *loan);

// The type itself, or for one that NumPy lacks, a wider one that holds all its values.
ovr_type numpy_type(ovr_type type);
// A tuple of dimensions, or None for a dynamic rank.
PyObject *shape_to_python(const ovr_shape *shape);
bool shape_from_python(PyObject *dimensions, ovr_shape *shape);
// A bytearray of the values as their numpy_type, or a list of bytes for strings.
PyObject *copy_values(const ovr_tensor *tensor);

// ---- model.c ----

typedef struct Model {
    ovr_model *model;
    Py_buffer weights; // of a model that was read from memory
    int readers;       // threads that are compiling it, without the GIL
} Model;

// A converter for "O&".
int model_argument(PyObject *capsule, void *model);
Function model_read, model_read_memory, model_weights, model_ports, model_info, model_reshape,
    model_set_batch;

// ---- compiled.c ----

typedef struct Compiled {
    ovr_compiled *compiled;
    PyObject *owner; // the model's capsule, which holds the weights
    const ovr_model *model;
} Compiled;

int compiled_argument(PyObject *capsule, void *compiled);
Function compiled_create, compiled_description, compiled_assignments;

// ---- watch.c ----

// Runs without the GIL, but answers signals. `steps` is None, or a list to put the profile in.
bool run_watched(ovr_request *request, PyObject *steps);

// ---- request.c ----

Function request_create, request_run, request_state_names, request_state_type, request_get_state,
    request_set_state, request_reset_state;
