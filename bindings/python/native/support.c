// Errors, memory and small objects, in the forms that the other files need.
#include "native.h"

#include <string.h>

static bool raise_error(const char *name, const char *message) {
    PyObject *errors = PyImport_ImportModule("ovrun._errors");
    PyObject *type = errors ? PyObject_GetAttrString(errors, name) : NULL;
    if (type)
        PyErr_Format(type, "%s", message); // which replaces what is not UTF-8
    Py_XDECREF(type);
    Py_XDECREF(errors);
    return false;
}

bool succeeded(ovr_status status, const ovr_error *error) {
    switch (status) {
    case OVR_OK: return true;
    case OVR_INVALID: return raise_error("InvalidError", error->message);
    case OVR_UNSUPPORTED: return raise_error("UnsupportedError", error->message);
    case OVR_NO_MEMORY: return raise_error("OutOfMemoryError", error->message);
    case OVR_IO: return raise_error("FileError", error->message);
    default: return refuse(error->message);
    }
}

bool refuse(const char *message) {
    return raise_error("Error", message);
}

PyObject *none_if(bool is_done) {
    return is_done ? Py_NewRef(Py_None) : NULL;
}

void *allocate(size_t count, size_t item_size) {
    void *items = PyMem_Calloc(count, item_size);
    return items ? items : PyErr_NoMemory();
}

PyObject *capsule_create(const char *name, size_t size, PyCapsule_Destructor destroy,
                         void *contents) {
    void *memory = *(void **)contents = allocate(1, size);
    PyObject *capsule = memory ? PyCapsule_New(memory, name, destroy) : NULL;
    if (!capsule)
        PyMem_Free(memory);
    return capsule;
}

PyObject *text_to_python(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

bool append_new(PyObject *list, PyObject *item) {
    const bool appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}
