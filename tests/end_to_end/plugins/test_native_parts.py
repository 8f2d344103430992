"""Parts of the LibTorch module that only a GPU would otherwise reach."""

import ctypes
import json
import subprocess

import pytest
from driver import BUILD, needs_libtorch

pytestmark = needs_libtorch
torch = pytest.importorskip("torch")


@pytest.fixture
def ops():
    torch.ops.load_library(BUILD / "tests/libnative_ops.so")
    return torch.ops.harness


@pytest.mark.parametrize("all_at_once", [False, True])
def test_adamw_steps_as_pytorchs_does(ops, all_at_once):
    def parameters():
        torch.manual_seed(0)
        trained = [torch.randn(3, 4), torch.randn(5, dtype=torch.complex64)]
        return [*(one.requires_grad_() for one in trained), torch.randn(2)]

    ours, theirs = parameters(), parameters()
    ops.take_adamw_steps(ours, 20, all_at_once)
    optimizer = torch.optim.AdamW(theirs, lr=0.01)
    for _ in range(20):
        for one in theirs[:2]:
            one.grad = one.detach() ** 3
        optimizer.step()
    torch.testing.assert_close(ours, theirs)


def test_each_kernel_counts_for_the_call_that_launched_it(ops):
    profile = json.loads(ops.profile_with_kernels(torch.ones(2, 2)))
    timed = [(op["name"], op["phase"], op["seconds"]) for op in profile["ops"] if op["seconds"]]
    assert timed == [("aten::mm", "forward", 1), ("aten::mm", "loss", 2)]
    assert profile["syncs"] == [{"place": "aten::_local_scalar_dense in loss", "calls": 1}]


def test_pips_nvrtc_finds_its_builtins_by_name(ops, tmp_path):
    name = "libnvrtc-builtins.so.99.0"
    folder = tmp_path / "nvidia/cuda_nvrtc/lib"
    folder.mkdir(parents=True)
    build = ["cc", "-shared", f"-Wl,-soname,{name}", "-x", "c", "/dev/null", "-o", folder / name]
    subprocess.run(build, check=True)
    with pytest.raises(OSError, match=name):
        ctypes.CDLL(name)
    ops.preload_cuda_libraries(str(tmp_path / "torch/lib/libtorch_cpu.so"))
    ctypes.CDLL(name)
