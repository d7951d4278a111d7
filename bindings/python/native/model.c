#include "native.h"

static const char CAPSULE_NAME[] = "ovrun.Model";

int model_argument(PyObject *capsule, void *model) {
    return (*(Model **)model = PyCapsule_GetPointer(capsule, CAPSULE_NAME)) != NULL;
}

static void close_model(Model *model) {
    ovr_model_free(model->model);
    PyBuffer_Release(&model->weights);
}

static void destroy(PyObject *capsule) {
    Model *model = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    close_model(model);
    PyMem_Free(model);
}

// Takes over what `read` holds, whether or not it was read.
static PyObject *wrap(Model *read, ovr_status status, const ovr_error *error) {
    Model *model = NULL;
    PyObject *capsule = succeeded(status, error)
                            ? capsule_create(CAPSULE_NAME, sizeof *model, destroy, &model)
                            : NULL;
    if (capsule)
        *model = *read;
    else
        close_model(read);
    return capsule;
}

PyObject *model_read(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *xml_path, *bin_path = NULL;
    if (!PyArg_ParseTuple(arguments, "y|y", &xml_path, &bin_path))
        return NULL;
    Model model = {0};
    ovr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const ovr_status status = ovr_model_read(xml_path, bin_path, &model.model, &error);
    PyEval_RestoreThread(thread);
    return wrap(&model, status, &error);
}

PyObject *model_read_memory(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *xml;
    Py_ssize_t xml_size;
    Model model = {0};
    if (!PyArg_ParseTuple(arguments, "y#y*", &xml, &xml_size, &model.weights))
        return NULL;
    ovr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const ovr_status status = ovr_model_read_memory(xml, xml_size, model.weights.buf,
                                                    model.weights.len, &model.model, &error);
    PyEval_RestoreThread(thread);
    return wrap(&model, status, &error);
}

PyObject *model_weights(PyObject *module, PyObject *arguments) {
    PyObject *capsule;
    Model *model;
    if (!PyArg_ParseTuple(arguments, "O", &capsule) || !model_argument(capsule, &model))
        return NULL;
    if (model->weights.obj)
        return Py_NewRef(model->weights.obj);
    Block *block = block_create(module);
    if (block) {
        block->owner = Py_NewRef(capsule);
        block->buffer.data = (void *)ovr_model_weights(model->model, &block->size);
    }
    return (PyObject *)block;
}

static PyObject *describe_port(const ovr_port *port) {
    PyObject *names = PyList_New(0);
    for (int i = 0; names && i < port->name_count; i++)
        if (!append_new(names, text_to_python(port->names[i])))
            Py_CLEAR(names);
    if (!names)
        return NULL;
    return Py_BuildValue("NssNs", names, ovr_type_name(port->type),
                         ovr_type_name(numpy_type(port->type)), shape_to_python(&port->shape),
                         port->layout);
}

PyObject *model_ports(PyObject *module, PyObject *arguments) {
    (void)module;
    Model *model;
    int of_inputs;
    if (!PyArg_ParseTuple(arguments, "O&p", model_argument, &model, &of_inputs))
        return NULL;
    const int count = (of_inputs ? ovr_model_input_count : ovr_model_output_count)(model->model);
    PyObject *ports = PyList_New(0);
    for (int i = 0; ports && i < count; i++) {
        const ovr_port port = (of_inputs ? ovr_model_input : ovr_model_output)(model->model, i);
        if (!append_new(ports, describe_port(&port)))
            Py_CLEAR(ports);
    }
    return ports;
}

PyObject *model_info(PyObject *module, PyObject *arguments) {
    (void)module;
    Model *model;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "O&s", model_argument, &model, &path))
        return NULL;
    const char *value = ovr_model_info(model->model, path);
    return value ? text_to_python(value) : Py_NewRef(Py_None);
}

static bool is_unread(const Model *model) {
    return !model->readers || refuse("another thread is compiling this model");
}

static bool reshape(Model *model, PyObject *given, ovr_shape *shapes) {
    for (int i = 0; i < ovr_model_input_count(model->model); i++) {
        PyObject *dimensions = PyTuple_GetItem(given, i);
        if (!dimensions || !shape_from_python(dimensions, &shapes[i]))
            return false;
    }
    ovr_error error;
    return is_unread(model) && succeeded(ovr_model_reshape(model->model, shapes, &error), &error);
}

PyObject *model_reshape(PyObject *module, PyObject *arguments) {
    (void)module;
    Model *model;
    PyObject *given;
    if (!PyArg_ParseTuple(arguments, "O&O", model_argument, &model, &given))
        return NULL;
    ovr_shape *shapes = allocate(ovr_model_input_count(model->model), sizeof *shapes);
    const bool is_done = shapes && reshape(model, given, shapes);
    PyMem_Free(shapes);
    return none_if(is_done);
}

PyObject *model_set_batch(PyObject *module, PyObject *arguments) {
    (void)module;
    Model *model;
    long long batch;
    ovr_error error;
    return none_if(PyArg_ParseTuple(arguments, "O&L", model_argument, &model, &batch) &&
                   is_unread(model) &&
                   succeeded(ovr_model_set_batch(model->model, batch, &error), &error));
}
