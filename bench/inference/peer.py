"""Prints ncnn's median seconds for one inference on Vulkan, upload and read-back included.

usage: peer.py STEM DEVICE PRECISION SAMPLES

The input is image.npy. In fp32 the output must be that in 0.npy, so both sides do the same work.
"""

import sys
import time
from statistics import median

import ncnn
import numpy as np


def load(stem: str, device: str, precision: str) -> ncnn.Net:
    names = [ncnn.get_gpu_info(index).device_name() for index in range(ncnn.get_gpu_count())]
    if device not in names:
        raise SystemExit(f"ncnn can't use {device}; it sees {names}")
    net = ncnn.Net()
    net.opt.use_vulkan_compute = True
    for option in ("use_fp16_packed", "use_fp16_storage", "use_fp16_arithmetic"):
        setattr(net.opt, option, precision == "fp16")
    net.set_vulkan_device(names.index(device))
    if net.load_param(f"{stem}.ncnn.param") or net.load_model(f"{stem}.ncnn.bin"):
        raise SystemExit(f"ncnn can't load {stem}")
    return net


def main() -> None:
    stem, device, precision, samples = sys.argv[1:]
    net = load(stem, device, precision)
    image = np.load("image.npy")[0]
    source = ncnn.Mat(image)
    times = []
    for _ in range(2 + int(samples)):
        start = time.perf_counter()
        with net.create_extractor() as extractor:
            extractor.input("in0", source)
            failed, output = extractor.extract("out0")
        times.append(time.perf_counter() - start)
        if failed:
            raise SystemExit(f"ncnn can't run {stem}")
    if precision == "fp32":
        ours = np.load("0.npy")[0]
        np.testing.assert_allclose(np.array(output), ours, atol=1e-3 * np.abs(ours).max())
    print(median(times[2:]))


if __name__ == "__main__":
    main()
