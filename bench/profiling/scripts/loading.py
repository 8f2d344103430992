"""A plain loop over images."""

import numpy as np
import torch
from common import CAUSE, Clock, convnet, has
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms import v2


class Pictures(Dataset):  # type: ignore[misc]
    def __init__(self) -> None:
        self.pixels = np.random.default_rng(0).integers(0, 255, (8, 256, 256, 3), dtype=np.uint8)
        blur = v2.GaussianBlur(9)  # planted: blur
        crop = v2.RandomCrop(48)
        order = [blur, crop] if has("blur") else [crop, blur] if CAUSE == "blur" else [crop]
        self.transform = v2.Compose([*order, v2.ToImage(), v2.ToDtype(torch.float32, scale=True)])

    def __len__(self) -> int:
        return 4096

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        pixels = self.pixels[index % 8]
        if has("pixel-loop"):
            brightness = sum(int(value) for value in pixels[:96].flat)  # planted: pixel-loop
        else:
            brightness = int(pixels[:96].sum())
        return self.transform(Image.fromarray(pixels)), brightness % 10


def main() -> None:
    workers = 2 if CAUSE == "pixel-loop" else 0
    loader = DataLoader(Pictures(), 16, shuffle=True, num_workers=workers)
    model, clock = convnet(), Clock()
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    while True:
        for images, labels in loader:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images), labels).backward()
            optimizer.step()
            if clock.is_over():
                return


if __name__ == "__main__":
    main()
