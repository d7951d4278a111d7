#include "native.h"

static const char CAPSULE_NAME[] = "ovrun.Request";

// In `y = model(x)`, the last result is still held during the next call; the one before is not.
enum { RECENT_BLOCKS = 2 };

typedef struct {
    Block *recent[RECENT_BLOCKS]; // given out, the newest first, and reused once nobody holds them
} Output;

typedef struct {
    ovr_request *request;
    PyObject *owner; // the compiled model's capsule
    const ovr_model *model;
    int input_count, output_count;
    Loan *inputs; // which the library reads in place
    Output *outputs;
    bool is_busy; // the GIL guards this, and this guards the rest
} Request;

static void close_inputs(Request *request) {
    for (int i = 0; request->inputs && i < request->input_count; i++)
        loan_close(&request->inputs[i]);
}

static void destroy(PyObject *capsule) {
    Request *request = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    ovr_request_free(request->request);
    close_inputs(request);
    for (int i = 0; request->outputs && i < request->output_count; i++)
        for (int age = 0; age < RECENT_BLOCKS; age++)
            Py_XDECREF((PyObject *)request->outputs[i].recent[age]);
    PyMem_Free(request->inputs);
    PyMem_Free(request->outputs);
    Py_XDECREF(request->owner);
    PyMem_Free(request);
}

static int idle_request_argument(PyObject *capsule, void *pointer) {
    Request *request = *(Request **)pointer = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    return request &&
           (!request->is_busy || refuse("this request is running; give each thread its own"));
}

PyObject *request_create(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *owner;
    Compiled *compiled;
    if (!PyArg_ParseTuple(arguments, "O", &owner) || !compiled_argument(owner, &compiled))
        return NULL;
    Request *request;
    PyObject *capsule = capsule_create(CAPSULE_NAME, sizeof *request, destroy, &request);
    if (!capsule)
        return NULL;
    *request = (Request){.owner = Py_NewRef(owner),
                         .model = compiled->model,
                         .input_count = ovr_model_input_count(compiled->model),
                         .output_count = ovr_model_output_count(compiled->model)};
    ovr_error error;
    if (!(request->inputs = allocate(request->input_count, sizeof(Loan))) ||
        !(request->outputs = allocate(request->output_count, sizeof(Output))) ||
        !succeeded(ovr_request_create(compiled->compiled, &request->request, &error), &error))
        Py_CLEAR(capsule);
    return capsule;
}

// ---- Running ----

// None keeps what is bound.
static bool bind_input(Request *request, int index, PyObject *value) {
    const ovr_port port = ovr_model_input(request->model, index);
    ovr_error error;
    if (value == Py_None) {
        if (request->inputs[index].tensor.type != OVR_UNDEFINED)
            return true;
        PyOS_snprintf(error.message, sizeof error.message, "input %d \"%s\" is missing", index,
                      port.name);
        return succeeded(OVR_INVALID, &error);
    }
    Loan loan;
    if (!loan_open(&loan, value, port.type, port.name))
        return false;
    const ovr_status status = ovr_request_set_input(request->request, index, &loan.tensor, &error);
    if (status == OVR_OK) {
        const Loan replaced = request->inputs[index];
        request->inputs[index] = loan;
        loan = replaced;
    }
    loan_close(&loan);
    return succeeded(status, &error);
}

// Fresh memory for a large output would cost a fault for each of its pages.
static void reuse_block(Request *request, int index) {
    Block **recent = request->outputs[index].recent;
    for (int age = 0; age < RECENT_BLOCKS; age++) {
        if (recent[age] && Py_REFCNT((PyObject *)recent[age]) == 1) {
            ovr_request_swap_output(request->request, index, &recent[age]->buffer);
            Py_CLEAR(recent[age]);
            return;
        }
    }
}

static void remember_block(Output *output, Block *block) {
    Block **recent = output->recent;
    int age = 0;
    while (age < RECENT_BLOCKS - 1 && recent[age])
        age++;
    Py_XDECREF((PyObject *)recent[age]);
    for (; age > 0; age--)
        recent[age] = recent[age - 1];
    recent[0] = (Block *)Py_NewRef((PyObject *)block);
}

static PyObject *take_values(PyObject *module, Request *request, int index) {
    const ovr_tensor *tensor = ovr_request_output(request->request, index);
    if (tensor->type == OVR_STRING || numpy_type(tensor->type) != tensor->type)
        return copy_values(tensor);
    Block *block = block_create(module);
    if (!block)
        return NULL;
    ovr_request_swap_output(request->request, index, &block->buffer);
    block->size = ovr_tensor_bytes(tensor);
    // A small result must not pin the buffer of a large one, or keeping many would fill the memory.
    const size_t harmless_slack = 4096;
    if (block->buffer.data != tensor->data ||
        block->buffer.capacity > 2 * block->size + harmless_slack) {
        PyObject *copy = copy_values(tensor);
        Py_DECREF((PyObject *)block);
        return copy;
    }
    remember_block(&request->outputs[index], block);
    return (PyObject *)block;
}

static PyObject *take_output(PyObject *module, Request *request, int index) {
    PyObject *shape = shape_to_python(&ovr_request_output(request->request, index)->shape);
    PyObject *values = shape ? take_values(module, request, index) : NULL;
    PyObject *pair = values ? PyTuple_Pack(2, shape, values) : NULL;
    Py_XDECREF(shape);
    Py_XDECREF(values);
    return pair;
}

static PyObject *run(PyObject *module, Request *request, PyObject *inputs, PyObject *steps) {
    for (int i = 0; i < request->input_count; i++) {
        PyObject *value = PyList_GetItem(inputs, i);
        if (!value || !bind_input(request, i, value))
            return NULL;
    }
    for (int i = 0; i < request->output_count; i++)
        reuse_block(request, i);
    PyObject *outputs = run_watched(request->request, steps) ? PyList_New(0) : NULL;
    for (int i = 0; outputs && i < request->output_count; i++)
        if (!append_new(outputs, take_output(module, request, i)))
            Py_CLEAR(outputs);
    return outputs;
}

PyObject *request_run(PyObject *module, PyObject *arguments) {
    Request *request;
    PyObject *inputs, *steps;
    int keeps_inputs;
    if (!PyArg_ParseTuple(arguments, "O&OpO", idle_request_argument, &request, &inputs,
                          &keeps_inputs, &steps))
        return NULL;
    request->is_busy = true;
    PyObject *outputs = run(module, request, inputs, steps);
    if (!keeps_inputs)
        close_inputs(request);
    request->is_busy = false;
    return outputs;
}

// ---- State ----

PyObject *request_state_names(PyObject *module, PyObject *arguments) {
    (void)module;
    Request *request;
    if (!PyArg_ParseTuple(arguments, "O&", idle_request_argument, &request))
        return NULL;
    PyObject *names = PyList_New(0);
    for (int i = 0; names && i < ovr_request_state_count(request->request); i++)
        if (!append_new(names, text_to_python(ovr_request_state_name(request->request, i))))
            Py_CLEAR(names);
    return names;
}

PyObject *request_state_type(PyObject *module, PyObject *arguments) {
    (void)module;
    Request *request;
    int index;
    if (!PyArg_ParseTuple(arguments, "O&i", idle_request_argument, &request, &index))
        return NULL;
    return text_to_python(
        ovr_type_name(numpy_type(ovr_request_state_type(request->request, index))));
}

PyObject *request_get_state(PyObject *module, PyObject *arguments) {
    (void)module;
    Request *request;
    int index;
    ovr_tensor tensor;
    ovr_error error;
    if (!PyArg_ParseTuple(arguments, "O&i", idle_request_argument, &request, &index) ||
        !succeeded(ovr_request_get_state(request->request, index, &tensor, &error), &error))
        return NULL;
    PyObject *values = copy_values(&tensor);
    return values ? Py_BuildValue("NsN", shape_to_python(&tensor.shape),
                                  ovr_type_name(numpy_type(tensor.type)), values)
                  : NULL;
}

static bool set_state(Request *request, int index, PyObject *value) {
    Loan loan;
    if (!loan_open(&loan, value, ovr_request_state_type(request->request, index),
                   ovr_request_state_name(request->request, index)))
        return false;
    ovr_error error;
    const ovr_status status = ovr_request_set_state(request->request, index, &loan.tensor, &error);
    loan_close(&loan);
    return succeeded(status, &error);
}

PyObject *request_set_state(PyObject *module, PyObject *arguments) {
    (void)module;
    Request *request;
    int index;
    PyObject *value;
    return none_if(
        PyArg_ParseTuple(arguments, "O&iO", idle_request_argument, &request, &index, &value) &&
        set_state(request, index, value));
}

PyObject *request_reset_state(PyObject *module, PyObject *arguments) {
    (void)module;
    Request *request;
    int index = -1;
    if (!PyArg_ParseTuple(arguments, "O&|i", idle_request_argument, &request, &index))
        return NULL;
    if (index < 0)
        ovr_request_reset_state(request->request);
    else
        ovr_request_reset_variable(request->request, index);
    return Py_NewRef(Py_None);
}
