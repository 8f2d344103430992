"""`kit_inference.py NAME DEVICE` writes model.onnx, and prints PyTorch's seconds for an inference.

On a GPU that is in fp16, with cuDNN and a CUDA graph. Like the engine's time, it includes the
upload and the download.
"""

import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import torch
from kit_models import resnet50


def build(name: str, side: int) -> Any:
    if name == "resnet50":
        model = resnet50("cpu")["model"]
    else:
        from ultralytics.nn.tasks import DetectionModel

        model = DetectionModel("yolov8n.yaml", verbose=False)
        model.model[-1].export, model.model[-1].format = True, "onnx"
    # Untrained, the activations would fade to nothing, unless the BatchNorms are fitted.
    norms = [one for one in model.modules() if isinstance(one, torch.nn.BatchNorm2d)]
    for norm in norms:
        norm.momentum = 1.0
    model.train()(torch.rand(4, 3, side, side))
    return model.eval()


def graphed(model: Any, image: torch.Tensor) -> Callable[[], object]:
    torch.backends.cudnn.benchmark = True
    model = model.cuda().half().to(memory_format=torch.channels_last)
    pinned = image.pin_memory()
    held = image.cuda().half().to(memory_format=torch.channels_last)
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            model(held)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = model(held)

    def infer() -> object:
        held.copy_(pinned.cuda(non_blocking=True))
        graph.replay()
        return output.float().cpu()

    return infer


def main(name: str, device: str) -> None:
    side = 64 if device == "cpu" else {"resnet50": 224, "yolov8n": 640}[name]
    image = torch.rand(1, 3, side, side)
    model = build(name, side)
    torch.onnx.export(model, (image,), "model.onnx", opset_version=17, dynamo=False)
    infer = graphed(model, image) if device == "cuda" else lambda: model(image)
    times = []
    for _ in range(200 if device == "cuda" else 3):
        start = time.perf_counter()
        infer()
        times.append(time.perf_counter() - start)
    print(median(times))


if __name__ == "__main__":
    with torch.no_grad():
        main(*sys.argv[1:])
