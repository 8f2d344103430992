"""What one op costs. The LibTorch module's formulas.cpp counts the same way."""

import math
import re
from collections.abc import Sequence
from typing import Any

import torch

# The position of each product's left factor.
PRODUCTS = dict.fromkeys(("mm", "bmm", "mv", "dot", "vdot", "_int_mm", "_scaled_mm"), 0)
PRODUCTS |= dict.fromkeys(("addmm", "addmv", "baddbmm", "addbmm", "_addmm_activation"), 1)

MOVING = re.compile(
    "copy|clone|empty|zero|ones|full|fill|^cat$|stack|rand|arange|resize|view|^(un)?slice|select|"
    "pad|repeat|flip|roll|tri[lu]$|index|gather|scatter|embedding|shuffle|_scalar|^set|^eye|^lift|"
    "linspace|im2col|col2im|unfold|split|as_strided|_choice|_assert|^scalar_tensor|^sym_|^is_"
)
LINEAR = re.compile(
    "norm|pool|softmax|upsample|interpolat|grid_sampler|dropout|bernoulli|uniform|loss|entropy|"
    "^(sum|mean|var|std|prod|a?m(ax|in)|arg|cum|a(ll|ny)$|logsumexp|where|masked)|"
    "elu|glu|silu|mish|sigmoid|tanh|hard|soft|threshold|_foreach"
)


def bare_name(op: Any) -> str:
    """aten::addmm_ gives addmm. Empty for an op of the user's own."""
    namespace, _, name = op._schema.name.partition("::")
    return str(name.removesuffix("_")) if namespace in ("aten", "prims") else ""


def convolution(places: torch.Tensor, weight: torch.Tensor) -> int:
    """Each weight is used once at each place of the output, or of the input if it is transposed."""
    return int(len(places) * math.prod(places.shape[2:]) * weight.numel())


def attention(query: torch.Tensor, _key: torch.Tensor, value: torch.Tensor) -> int:
    """The two products, with no saving for a causal mask."""
    return int(math.prod(query.shape[:-1]) * value.shape[-2] * (query.shape[-1] + value.shape[-1]))


def multiply_adds(op: Any, args: Sequence[Any], result: Any) -> int | None:
    """Of a matrix product, a convolution or fused attention. None for any other op."""
    name = bare_name(op)
    tensors = [one for one in args if isinstance(one, torch.Tensor)]
    if any(tensor.is_nested or tensor.layout != torch.strided for tensor in tensors):
        return None
    if name in PRODUCTS:  # each element of the left factor meets each column of the right
        left, right = args[PRODUCTS[name] :][:2]
        return int(left.numel() * (right.shape[-1] if right.dim() > 1 else 1))
    if name in ("convolution", "_convolution"):
        return convolution(args[0] if args[6] else result, args[1])
    if name == "convolution_backward":
        return int(sum(args[10][:2])) * convolution(args[1 if args[7] else 0], args[2])
    if name.startswith("_scaled_dot_product_") and not name.endswith("_math"):
        # Two gradients for each product, as in plain attention. What it recomputes isn't counted.
        return 2 * attention(*args[1:4]) if name.endswith("_backward") else attention(*args[:3])
    return None


def does_arithmetic(op: Any) -> bool:
    """Views, copies and new tensors do none."""
    is_view = op.is_view or torch.Tag.inplace_view in op.tags
    return not (is_view or op.namespace in ("profiler", "prim") or MOVING.search(bare_name(op)))


def is_free_by_convention(op: Any) -> bool:
    """Elementwise ops, norms, pooling and the like, which are linear in their input."""
    return torch.Tag.pointwise in op.tags or bool(LINEAR.search(bare_name(op)))
