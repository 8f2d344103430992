"""Writes the model NAME as FOLDER/NAME.onnx, by its makers' own export. Runs in the peers' Python.

usage: export.py NAME FOLDER [ncnn]
"""

import shutil
import subprocess
import sys
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download

MINILM_FILES = {
    "all-MiniLM-L6-v2": "onnx/model.onnx",
    "all-MiniLM-L6-v2-quantized": "onnx/model_quantized.onnx",
}


def enliven(model: torch.nn.Module, side: int) -> None:
    """Fits the BatchNorms to random images. Untrained, the activations would fade to nothing."""
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        model.train()(torch.rand(2, 3, side, side))
    model.eval()


def export_yolo(name: str, file: Path) -> None:
    from ultralytics import YOLO

    model = YOLO(f"{name}.yaml")
    enliven(model.model, 640)
    shutil.move(model.export(format="onnx", imgsz=640, simplify=False), file)


def export_classifier(name: str, file: Path) -> None:
    import torchvision

    if name == "vit_tiny":
        model = torchvision.models.VisionTransformer(224, 16, 12, 3, 192, 768)
        torch.nn.init.normal_(model.heads.head.weight, std=0.1)  # which starts as zeros
    else:
        model = torchvision.models.get_model(name)
    enliven(model, 224)
    images = torch.rand(1, 3, 224, 224)
    torch.onnx.export(
        model, (images,), file, input_names=["images"], opset_version=17, dynamo=False
    )


def main() -> None:
    name, folder, *formats = sys.argv[1:]
    file = Path(folder, f"{name}.onnx")
    torch.manual_seed(0)
    # PyPI's torchvision loads its compiled ops only beside CUDA, yet its import needs this one.
    torch.library.define("torchvision::nms", "(Tensor dets, Tensor scores, float iou) -> Tensor")
    if name.startswith("yolo"):
        export_yolo(name, file)
    elif name in MINILM_FILES:
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", MINILM_FILES[name]), file)
    else:
        export_classifier(name, file)
    if "ncnn" in formats:
        subprocess.run([Path(sys.executable).with_name("pnnx"), file, "fp16=0"], check=True)


if __name__ == "__main__":
    main()
