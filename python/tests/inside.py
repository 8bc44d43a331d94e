"""What a script that runs in a sandbox starts with."""
# ruff: noqa: F401

import ctypes
import json
import os
import sys

import cudafind
from cudafind import pathfinder


def report(value):
    print(json.dumps(value))


def raised(function, *arguments, **options):
    try:
        answer = function(*arguments, **options)
    except Exception as error:
        return error
    raise AssertionError(f"returned {answer!r}")


def mapped(prefix=""):
    """The files in this process whose names start so, by the kernel's account."""
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        paths = {line[line.index("/") :].rstrip("\n") for line in maps if "/" in line}
    return sorted(path for path in paths if os.path.basename(path).startswith(prefix))


def load(name):
    """The library, called through the handle that was returned."""
    loaded = pathfinder.load_nvidia_dynamic_lib(name)
    return ctypes.CDLL(loaded.abs_path, handle=loaded._handle_uint)


def ask(finder, kind, name):
    """The path and its label, or None."""
    functions = {
        "shared": (finder.load_nvidia_dynamic_lib, finder.DynamicLibNotFoundError),
        "include": (finder.locate_nvidia_header_directory, ()),
        "tool": (finder.find_nvidia_binary_utility, ()),
        "static": (finder.locate_static_lib, finder.StaticLibNotFoundError),
        "bitcode": (finder.locate_bitcode_lib, finder.BitcodeLibNotFoundError),
    }
    function, not_found = functions[kind]
    try:
        found = function(name)
    except not_found:
        return None
    return found and ((found, None) if kind == "tool" else (found.abs_path, found.found_via))


def paths(*questions):
    """The real path for each `kind:name`, or None."""
    answers = {question: ask(pathfinder, *question.split(":")) for question in questions}
    return {question: answer and os.path.realpath(answer[0]) for question, answer in answers.items()}


def compile_with_nvrtc(source, *options):
    nvrtc, program, size = load("nvrtc"), ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"k.cu", 0, None, None) == 0
    words = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    assert nvrtc.nvrtcCompileProgram(program, len(options), words) == 0
    nvrtc.nvrtcGetPTXSize(program, ctypes.byref(size))
    ptx = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetPTX(program, ptx)
    return ptx.value
