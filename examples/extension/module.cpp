#include <Python.h>
#include <cuda_runtime_api.h>

cudaError_t fill_with_squares(int *values, int count);
int compiler_version();

static PyObject *first_four(PyObject *, PyObject *) {
    int values[4];
    if (cudaError_t error = fill_with_squares(values, 4)) {
        return PyErr_Format(PyExc_RuntimeError, "%s", cudaGetErrorString(error));
    }
    return Py_BuildValue("[iiii]", values[0], values[1], values[2], values[3]);
}

static PyObject *versions(PyObject *, PyObject *) {
    int runtime = 0;
    cudaRuntimeGetVersion(&runtime);
    return Py_BuildValue("(iii)", compiler_version(), CUDART_VERSION, runtime);
}

static PyMethodDef functions[] = {
    {"first_four", first_four, METH_NOARGS, "The first four squares, from the GPU."},
    {"versions", versions, METH_NOARGS, "The releases of nvcc, the headers and the runtime that built this."},
    {},
};

static PyModuleDef module = {PyModuleDef_HEAD_INIT, "squares", nullptr, 0, functions};

PyMODINIT_FUNC PyInit_squares() { return PyModuleDef_Init(&module); }
