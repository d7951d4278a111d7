#include "native.h"

static int get_buffer(PyObject *self, Py_buffer *view, int flags) {
    const Block *block = (Block *)self;
    return PyBuffer_FillInfo(view, self, block->buffer.data, (Py_ssize_t)block->size,
                             block->owner != NULL, flags);
}

static void destroy(PyObject *self) {
    Block *block = (Block *)self;
    if (block->owner)
        Py_DECREF(block->owner);
    else
        ovr_buffer_free(&block->buffer);
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF((PyObject *)type);
}

PyObject *block_type_create(void) {
    // Python keeps functions in `void *`, which POSIX allows and ISO C does not.
    PyType_Slot slots[] = {{Py_bf_getbuffer, __extension__(void *) get_buffer},
                           {Py_tp_dealloc, __extension__(void *) destroy},
                           {0}};
    return PyType_FromSpec(&(PyType_Spec){"ovrun._native.Block", sizeof(Block), 0,
                                          Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
}

Block *block_create(PyObject *module) {
    return (Block *)PyType_GenericAlloc(block_type(module), 0);
}
