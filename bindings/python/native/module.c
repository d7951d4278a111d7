#include "native.h"

typedef struct {
    PyObject *block_type;
} ModuleState;

PyTypeObject *block_type(PyObject *module) {
    return (PyTypeObject *)((ModuleState *)PyModule_GetState(module))->block_type;
}

static PyObject *version(PyObject *module, PyObject *arguments) {
    (void)module, (void)arguments;
    return PyUnicode_FromString(ovr_version());
}

static PyObject *available_threads(PyObject *module, PyObject *arguments) {
    (void)module, (void)arguments;
    return PyLong_FromLong(ovr_available_threads());
}

static PyObject *devices(PyObject *module, PyObject *arguments) {
    (void)module, (void)arguments;
    PyObject *names = PyList_New(0);
    for (int i = 0; names && ovr_device_name(i); i++)
        if (!append_new(names, PyUnicode_FromString(ovr_device_name(i))))
            Py_CLEAR(names);
    return names;
}

static void free_state(void *module) {
    Py_CLEAR(((ModuleState *)PyModule_GetState(module))->block_type);
}

#define FUNCTION(name)                                                                             \
    { #name, name, METH_VARARGS, NULL }

// _native.pyi has their signatures.
static PyMethodDef functions[] = {
    FUNCTION(version),
    FUNCTION(available_threads),
    FUNCTION(devices),
    FUNCTION(model_read),
    FUNCTION(model_read_memory),
    FUNCTION(model_weights),
    FUNCTION(model_ports),
    FUNCTION(model_info),
    FUNCTION(model_reshape),
    FUNCTION(model_set_batch),
    FUNCTION(compiled_create),
    FUNCTION(compiled_description),
    FUNCTION(compiled_assignments),
    FUNCTION(request_create),
    FUNCTION(request_run),
    FUNCTION(request_state_names),
    FUNCTION(request_state_type),
    FUNCTION(request_get_state),
    FUNCTION(request_set_state),
    FUNCTION(request_reset_state),
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ovrun._native",
                                 .m_size = sizeof(ModuleState), .m_methods = functions,
                                 .m_free = free_state};

PyMODINIT_FUNC PyInit__native(void); // NOLINT(bugprone-reserved-identifier): Python picks the name

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    if (!module)
        return NULL;
    ModuleState *state = PyModule_GetState(module);
    state->block_type = block_type_create();
    if (!state->block_type)
        Py_CLEAR(module);
    return module;
}
