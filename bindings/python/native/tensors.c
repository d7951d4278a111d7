// Shapes and tensors, from Python values and to them.
#include "native.h"

#include <string.h>

ovr_type numpy_type(ovr_type type) {
    switch (type) {
    case OVR_BF16:
    case OVR_F8E4M3:
    case OVR_F8E5M2:
    case OVR_F8E8M0:
    case OVR_F4E2M1:
    case OVR_NF4: return OVR_F32;
    case OVR_I4: return OVR_I8;
    case OVR_U6:
    case OVR_U4:
    case OVR_U3:
    case OVR_U2:
    case OVR_U1: return OVR_U8;
    default: return type;
    }
}

PyObject *shape_to_python(const ovr_shape *shape) {
    if (shape->rank == OVR_DYNAMIC)
        return Py_NewRef(Py_None);
    PyObject *dimensions = PyTuple_New(shape->rank);
    for (int i = 0; dimensions && i < shape->rank; i++) {
        PyObject *size = PyLong_FromLongLong(shape->dims[i]);
        if (!size || PyTuple_SetItem(dimensions, i, size) != 0)
            Py_CLEAR(dimensions);
    }
    return dimensions;
}

static bool set_rank(ovr_shape *shape, Py_ssize_t rank) {
    shape->rank = (int)rank;
    if (rank <= OVR_MAX_RANK)
        return rank >= 0;
    ovr_error error;
    PyOS_snprintf(error.message, sizeof error.message, "a rank of %zd is past the limit of %d",
                  rank, OVR_MAX_RANK);
    return succeeded(OVR_UNSUPPORTED, &error);
}

bool shape_from_python(PyObject *dimensions, ovr_shape *shape) {
    *shape = (ovr_shape){.rank = OVR_DYNAMIC};
    if (dimensions != Py_None && !set_rank(shape, PyTuple_Size(dimensions)))
        return false;
    for (int i = 0; i < shape->rank && !PyErr_Occurred(); i++)
        shape->dims[i] = PyLong_AsLongLong(PyTuple_GetItem(dimensions, i));
    return !PyErr_Occurred();
}

// By the codes of the struct module. Any with a prefix is foreign or unaligned.
static ovr_type type_of_format(const char *format) {
    static const char CODES[] = "?dfeqlihbQLIHB";
    static const ovr_type TYPES[] = {OVR_BOOLEAN, OVR_F64, OVR_F32, OVR_F16, OVR_I64,
                                     OVR_I64,     OVR_I32, OVR_I16, OVR_I8,  OVR_U64,
                                     OVR_U64,     OVR_U32, OVR_U16, OVR_U8};
    _Static_assert(sizeof(long) == 8, "the codes l and L stand for 64 bits");
    const char *code = format[0] && !format[1] ? strchr(CODES, format[0]) : NULL;
    return code ? TYPES[code - CODES] : OVR_UNDEFINED;
}

static bool allocate_copy(Loan *loan, ovr_type type) {
    loan->tensor.type = type;
    loan->tensor.data = loan->copy = allocate(ovr_tensor_bytes(&loan->tensor), 1);
    return loan->copy != NULL;
}

static bool convert(Loan *loan, ovr_type type, const char *name) {
    const ovr_tensor given = loan->tensor;
    if (!allocate_copy(loan, type))
        return false;
    ovr_error cause, error;
    const ovr_status status = ovr_tensor_convert(&given, type, loan->copy, &cause);
    if (status != OVR_OK)
        PyOS_snprintf(error.message, sizeof error.message, "\"%s\" was given %s, but %s", name,
                      ovr_type_name(given.type), cause.message);
    return succeeded(status, &error);
}

static bool open_numbers(Loan *loan, PyObject *value, ovr_type type, const char *name) {
    Py_buffer *view = &loan->view;
    if (PyObject_GetBuffer(value, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0 ||
        !set_rank(&loan->tensor.shape, view->ndim))
        return false;
    for (int i = 0; i < view->ndim; i++)
        loan->tensor.shape.dims[i] = view->shape[i];
    loan->tensor.type = type_of_format(view->format);
    loan->tensor.data = view->buf;
    return loan->tensor.type == type || convert(loan, type, name);
}

static bool open_strings(Loan *loan, PyObject *value) {
    PyObject *dimensions, *items;
    if (!PyArg_ParseTuple(value, "OO!", &dimensions, &PyTuple_Type, &items) ||
        !shape_from_python(dimensions, &loan->tensor.shape) || !allocate_copy(loan, OVR_STRING))
        return false;
    loan->strings = Py_NewRef(items);
    ovr_string *strings = loan->copy;
    const size_t count = ovr_tensor_bytes(&loan->tensor) / sizeof *strings;
    for (size_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(items, (Py_ssize_t)i);
        const char *bytes = item ? PyBytes_AsString(item) : NULL;
        if (!bytes)
            return false;
        strings[i] = (ovr_string){bytes, PyBytes_Size(item)};
    }
    return true;
}

bool loan_open(Loan *loan, PyObject *value, ovr_type type, const char *name) {
    *loan = (Loan){0};
    if (type == OVR_STRING ? open_strings(loan, value) : open_numbers(loan, value, type, name))
        return true;
    loan_close(loan);
    return false;
}

void loan_close(Loan *loan) {
    PyBuffer_Release(&loan->view);
    Py_XDECREF(loan->strings);
    PyMem_Free(loan->copy);
    *loan = (Loan){0};
}

static PyObject *copy_strings(const ovr_tensor *tensor) {
    const ovr_string *strings = tensor->data;
    const size_t count = ovr_tensor_bytes(tensor) / sizeof *strings;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        if (!append_new(list,
                        PyBytes_FromStringAndSize(strings[i].bytes, (Py_ssize_t)strings[i].size)))
            Py_CLEAR(list);
    return list;
}

PyObject *copy_values(const ovr_tensor *tensor) {
    if (tensor->type == OVR_STRING)
        return copy_strings(tensor);
    const ovr_tensor copy = {numpy_type(tensor->type), tensor->shape, NULL};
    PyObject *bytes = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)ovr_tensor_bytes(&copy));
    ovr_error error;
    if (bytes &&
        !succeeded(ovr_tensor_convert(tensor, copy.type, PyByteArray_AsString(bytes), &error),
                   &error))
        Py_CLEAR(bytes);
    return bytes;
}
