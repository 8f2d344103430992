"""A model's synthetic arguments, from the parameters `input`, `unpack` and `batch`."""

import math
from collections.abc import Callable
from typing import Any

import torch

from ..errors import MistakeError

DTYPES = ("bfloat16", "bool", "float16", "float32", "float64", "int32", "int64", "uint8")
MakeTensor = Callable[[list[int], torch.dtype], Any]


def tensor_from(spec: Any, path: str, size: int | None, make: MakeTensor) -> Any:
    spec = spec if isinstance(spec, dict) else {"shape": spec}
    if unknown := spec.keys() - {"shape", "dtype"}:
        raise MistakeError(f"'{path}' takes shape and dtype, not {min(unknown)}")
    shape, dtype = spec["shape"], spec.get("dtype", "float32")
    if not isinstance(shape, list) or any(type(extent) is not int for extent in shape):
        raise MistakeError(f"the shape in '{path}' must be a list of whole numbers")
    if dtype not in DTYPES:
        raise MistakeError(f"'{path}.dtype' must be one of {', '.join(DTYPES)}")
    if size and shape:
        shape = [size, *shape[1:]]
    if any(extent < 0 for extent in shape):
        raise MistakeError(f"'{path}' has a negative size; only 'batch' can replace one")
    return make(shape, getattr(torch, dtype))


def is_tensor(spec: Any) -> bool:
    return "shape" in spec if isinstance(spec, dict) else not spec or type(spec[0]) is int


def value_from(spec: Any, path: str, size: int | None, make: MakeTensor) -> Any:
    if spec is None:
        return None
    if not isinstance(spec, list | dict):
        raise MistakeError(
            f"'{path}' must be a shape, {{shape: [...], dtype: int64}} or null, or a list or map "
            "of those, as in [[1, 3, 224, 224]]"
        )
    if is_tensor(spec):
        return tensor_from(spec, path, size, make)
    if isinstance(spec, dict):
        return {key: value_from(item, f"{path}.{key}", size, make) for key, item in spec.items()}
    return [value_from(item, f"{path}.{i}", size, make) for i, item in enumerate(spec)]


def make_arguments(
    spec: Any, unpacks: bool, size: int | None, device: torch.device, usable_memory: int
) -> list[Any] | dict[str, Any]:
    """Floats are uniform in [0, 1). Integers and bools are 0 or 1: a valid index or mask."""
    if unpacks and spec == []:
        return []
    needed: list[int] = []
    value_from(
        spec, "input", size, lambda shape, dtype: needed.append(math.prod(shape) * dtype.itemsize)
    )
    # A device's own allocator refuses at once, but the host's may promise more than there is.
    if device.type == "cpu" and sum(needed) > usable_memory:
        raise MistakeError(
            f"the input would take {sum(needed) / 2**30:.3g} GiB, and there is only "
            f"{usable_memory / 2**30:.3g} GiB of memory; lower 'batch' or the shapes in 'input'"
        )

    def random(shape: list[int], dtype: torch.dtype) -> torch.Tensor:
        if dtype.is_floating_point:
            return torch.rand(shape, dtype=dtype, device=device)
        return torch.randint(2, shape, dtype=dtype, device=device)

    made = value_from(spec, "input", size, random)
    return made if unpacks and isinstance(made, list | dict) else [made]
