"""The structs and constants of harness/abi.h that Python uses, which that file documents."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

OK, FAILED = 0, 1
INFO, WARNING = 0, 1
NEITHER, LOWER, HIGHER = 0, 1, 2
RANGE_BEGIN, OP, COMPILE, COMPILER, SPAN, NUMBERS = 1, 4, 8, 16, 128, 256
TIMED, UNTIMED = 2, 3
PURPOSE_PROFILE = 3
BODY_VARIES, BODY_EXACT, BODY_RECORDED = 1, 2, 8
OFF_THE_TIMELINE = -1
TENSOR_PARAMETER = 1

Run = CFUNCTYPE(c_int32, c_void_p, c_uint64)
Hook = CFUNCTYPE(c_int32, c_void_p)
Read = CFUNCTYPE(c_void_p, c_void_p)


class Body(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("user", c_void_p),
        ("run", Run),
        ("sync", Hook),
        ("before_sample", Hook),
        ("cycle", c_uint64),
        ("iterations_per_call", c_uint64),
        ("total_samples", c_uint64),
        ("flags", c_uint64),
        ("exact_warmup_calls", c_uint64),
        ("exact_samples", c_uint64),
        ("exact_calls_per_sample", c_uint64),
    )


class Counter(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("value", c_double),
        ("unit", c_char_p),
        ("better", c_uint32),
        ("per_second", c_uint32),
    )


class Usage(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("cpu_seconds", c_double),
        ("busy_seconds", c_double),
        ("peak_bytes", c_double),
        ("setup_seconds", c_double),
    )


class Tensor(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("dtype", c_char_p),
        ("shape", POINTER(c_int64)),
        ("rank", c_size_t),
        ("read", Read),
        ("user", c_void_p),
        ("flags", c_uint64),
    )


class Event(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("kind", c_uint64),
        ("name", c_char_p),
        ("scope", c_char_p),
        ("phase", c_char_p),
        ("cause", c_char_p),
        ("seconds", c_double),
        ("inputs", POINTER(POINTER(Tensor))),
        ("input_count", c_size_t),
        ("outputs", POINTER(POINTER(Tensor))),
        ("output_count", c_size_t),
    )


class Span(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("track", c_char_p),
        ("parents", POINTER(c_char_p)),
        ("seconds", c_double),
        ("ended", c_double),
    )


def unused(names: str) -> list[tuple[str, Any]]:
    return [(name, c_void_p) for name in names.split()]


Context = Value = c_void_p


class Host(Structure):
    """Each call releases the GIL, so a thread that waits for the host holds no other thread up."""

    _fields_ = (
        ("size", c_size_t),
        ("abi_version", c_uint64),
        ("listening", POINTER(c_uint64)),
        ("last_error", CFUNCTYPE(c_char_p)),
        ("param", CFUNCTYPE(Value, Context, c_char_p)),
        *unused("parse_json value_kind value_name value_bool value_int value_float value_string"),
        ("value_path", CFUNCTYPE(c_char_p, Value)),
        ("value_json", CFUNCTYPE(c_char_p, Value)),
        *unused("value_size value_at value_key value_find"),
        ("fail", CFUNCTYPE(None, Context, c_char_p)),
        ("skip", CFUNCTYPE(None, Context, c_char_p)),
        *unused("log"),
        ("finding", CFUNCTYPE(None, Context, c_uint32, c_char_p, c_char_p)),
        ("section", CFUNCTYPE(c_int32, Context, c_char_p)),
        ("measure", CFUNCTYPE(c_int32, Context, POINTER(Body))),
        ("report_time", CFUNCTYPE(c_int32, Context, c_double, c_uint64)),
        ("counter", CFUNCTYPE(c_int32, Context, POINTER(Counter))),
        *unused("mark_sample"),
        ("threads", CFUNCTYPE(c_uint32, Context)),
        ("add_case", CFUNCTYPE(c_int32, Context, c_char_p, c_char_p)),
        ("range_begin", CFUNCTYPE(None, c_char_p)),
        ("range_end", CFUNCTYPE(None)),
        *unused("range_time"),
        ("publish", CFUNCTYPE(None, POINTER(Event))),
        *unused("subscribe watch"),
        ("position", CFUNCTYPE(None, POINTER(c_uint32), POINTER(c_uint64))),
        *unused("document next_update write terminal_columns unpin_thread case_id"),
        ("iterations_before", CFUNCTYPE(c_uint64, Context)),
        ("serial", CFUNCTYPE(c_uint32, Context)),
        ("range_begin_numbered", CFUNCTYPE(None, c_char_p, c_int64)),
        ("range_span", CFUNCTYPE(None, POINTER(Span))),
        *unused("spool"),
        ("library", CFUNCTYPE(None, Context, c_char_p, c_char_p)),
        ("data", CFUNCTYPE(c_int32, Context, c_char_p, c_char_p)),
        *unused("python call_python"),
        ("purpose", CFUNCTYPE(c_uint32, Context, POINTER(c_double), POINTER(c_uint64))),
        ("report_usage", CFUNCTYPE(c_int32, Context, POINTER(Usage))),
        ("use_gpu", CFUNCTYPE(c_int32, Context, c_char_p)),
        ("gpu_work", CFUNCTYPE(c_int32, Context, c_double, c_double, c_char_p)),
    )


# What the worker calls for the host's call_python.
CallPython = CFUNCTYPE(c_void_p, POINTER(Host), Context, c_char_p, c_char_p)
