#include "native.h"

static const char CAPSULE_NAME[] = "ovrun.Compiled";

int compiled_argument(PyObject *capsule, void *compiled) {
    return (*(Compiled **)compiled = PyCapsule_GetPointer(capsule, CAPSULE_NAME)) != NULL;
}

static void destroy(PyObject *capsule) {
    Compiled *compiled = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    ovr_compiled_free(compiled->compiled);
    Py_XDECREF(compiled->owner);
    PyMem_Free(compiled);
}

// What ovr_options points to.
typedef struct {
    const char **config;
    Loan *loans;
    ovr_tensor *tensors;
    Py_ssize_t loan_count;
} Lists;

static bool list_config(PyObject *settings, Lists *lists) {
    const Py_ssize_t count = PyTuple_Size(settings);
    lists->config = allocate(count + 1, sizeof *lists->config);
    for (Py_ssize_t i = 0; lists->config && i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(settings, i), "s", &lists->config[i]))
            return false;
    return lists->config != NULL;
}

// `values` holds the inputs of one run after another.
static bool list_calibration(const ovr_model *model, PyObject *values, Lists *lists,
                             ovr_options *options) {
    const int inputs = ovr_model_input_count(model);
    options->calibration_runs = inputs ? (int)(PyTuple_Size(values) / inputs) : 0;
    const Py_ssize_t count = (Py_ssize_t)options->calibration_runs * inputs;
    if (!(lists->loans = allocate(count, sizeof(Loan))) ||
        !(lists->tensors = allocate(count, sizeof(ovr_tensor))))
        return false;
    lists->loan_count = count;
    for (Py_ssize_t i = 0; i < count; i++) {
        const ovr_port port = ovr_model_input(model, (int)(i % inputs));
        if (!loan_open(&lists->loans[i], PyTuple_GetItem(values, i), port.type, port.name))
            return false;
        lists->tensors[i] = lists->loans[i].tensor;
    }
    options->calibration = count ? lists->tensors : NULL;
    return true;
}

static void free_lists(Lists *lists) {
    for (Py_ssize_t i = 0; i < lists->loan_count; i++)
        loan_close(&lists->loans[i]);
    PyMem_Free(lists->loans);
    PyMem_Free(lists->tensors);
    PyMem_Free(lists->config);
}

static bool compile(Model *model, const ovr_options *options, Compiled *compiled) {
    ovr_error error;
    model->readers++;
    PyThreadState *thread = PyEval_SaveThread();
    const ovr_status status = ovr_compile(model->model, options, &compiled->compiled, &error);
    PyEval_RestoreThread(thread);
    model->readers--;
    return succeeded(status, &error);
}

PyObject *compiled_create(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *owner, *settings, *calibration;
    Model *model;
    ovr_options options = {0};
    if (!PyArg_ParseTuple(arguments, "OssiO!O!", &owner, &options.device, &options.precision,
                          &options.threads, &PyTuple_Type, &settings, &PyTuple_Type,
                          &calibration) ||
        !model_argument(owner, &model))
        return NULL;
    Compiled *compiled;
    PyObject *capsule = capsule_create(CAPSULE_NAME, sizeof *compiled, destroy, &compiled);
    if (!capsule)
        return NULL;
    *compiled = (Compiled){.owner = Py_NewRef(owner), .model = model->model};
    Lists lists = {0};
    const bool is_listed = list_config(settings, &lists) &&
                           list_calibration(model->model, calibration, &lists, &options);
    options.config = lists.config;
    if (!is_listed || !compile(model, &options, compiled))
        Py_CLEAR(capsule);
    free_lists(&lists);
    return capsule;
}

PyObject *compiled_description(PyObject *module, PyObject *arguments) {
    (void)module;
    Compiled *compiled;
    if (!PyArg_ParseTuple(arguments, "O&", compiled_argument, &compiled))
        return NULL;
    return text_to_python(ovr_compiled_description(compiled->compiled));
}

PyObject *compiled_assignments(PyObject *module, PyObject *arguments) {
    (void)module;
    Compiled *compiled;
    if (!PyArg_ParseTuple(arguments, "O&", compiled_argument, &compiled))
        return NULL;
    PyObject *list = PyList_New(0);
    const ovr_assignment *at;
    for (int i = 0; list && (at = ovr_compiled_assignment(compiled->compiled, i)); i++)
        if (!append_new(list, Py_BuildValue("Nss", text_to_python(at->layer), at->op, at->device)))
            Py_CLEAR(list);
    return list;
}
