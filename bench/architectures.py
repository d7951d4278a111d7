"""Small networks that no package of requirements.txt defines, after their papers."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class UNet(nn.Module):
    """In two dimensions with batch norm, or in three with instance norm, as nnU-Net has it."""

    def __init__(self, dimensions: int, inputs: int, widths: list[int]) -> None:
        super().__init__()
        flat = dimensions == 2
        convolution = nn.Conv2d if flat else nn.Conv3d
        transposed = nn.ConvTranspose2d if flat else nn.ConvTranspose3d

        def layer(before: int, after: int) -> list[nn.Module]:
            norm = nn.BatchNorm2d(after) if flat else nn.InstanceNorm3d(after, affine=True)
            return [
                convolution(before, after, 3, 1, 1),
                norm,
                nn.ReLU() if flat else nn.LeakyReLU(),
            ]

        def stage(before: int, after: int) -> nn.Module:
            return nn.Sequential(*layer(before, after), *layer(after, after))

        self.pool = nn.MaxPool2d(2) if flat else nn.MaxPool3d(2)
        self.down = nn.ModuleList(stage(a, b) for a, b in pairwise([inputs, *widths]))
        self.grow = nn.ModuleList(transposed(a, b, 2, 2) for a, b in pairwise(widths[::-1]))
        self.up = nn.ModuleList(stage(2 * width, width) for width in widths[-2::-1])
        self.head = convolution(widths[0], 3, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for stage in self.down:
            skips.append(stage(self.pool(skips[-1]) if skips else x))
        x = skips.pop()
        for grow, stage in zip(self.grow, self.up, strict=True):
            x = stage(torch.cat([skips.pop(), grow(x)], 1))
        return self.head(x)


def unit(before: int, after: int, size: int = 1, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.SiLU())


class CrossStage(nn.Module):
    def __init__(self, before: int, after: int, depth: int = 1, shortcut: bool = False) -> None:
        super().__init__()
        half = after // 2
        self.shortcut = shortcut
        self.first, self.last = unit(before, after), unit((2 + depth) * half, after)
        self.blocks = nn.ModuleList(
            nn.Sequential(unit(half, half, 3), unit(half, half, 3)) for _ in range(depth)
        )

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.first(x).chunk(2, 1))
        for block in self.blocks:
            parts.append(parts[-1] + block(parts[-1]) if self.shortcut else block(parts[-1]))
        return self.last(torch.cat(parts, 1))


class Yolo(nn.Module):
    """YOLOv8n, up to the distances of each box's sides and its class scores."""

    BINS, CLASSES = 16, 80

    def __init__(self) -> None:
        super().__init__()

        def stage(width: int, depth: int) -> nn.Module:
            return nn.Sequential(
                unit(width // 2, width, 3, 2), CrossStage(width, width, depth, True)
            )

        def head(before: int, after: int) -> nn.Module:
            layers = unit(before, after, 3), unit(after, after, 3), nn.Conv2d(after, after, 1)
            return nn.Sequential(*layers)

        self.fine = nn.Sequential(unit(3, 16, 3, 2), stage(32, 1), stage(64, 2))
        self.middle = stage(128, 2)
        self.coarse = nn.Sequential(stage(256, 1), unit(256, 128))
        self.pyramid = unit(512, 256)
        self.up = nn.ModuleList([CrossStage(384, 128), CrossStage(192, 64)])
        self.shrink = nn.ModuleList([unit(64, 64, 3, 2), unit(128, 128, 3, 2)])
        self.down = nn.ModuleList([CrossStage(192, 128), CrossStage(384, 256)])
        self.boxes = nn.ModuleList(head(width, 4 * self.BINS) for width in (64, 128, 256))
        self.classes = nn.ModuleList(head(width, self.CLASSES) for width in (64, 128, 256))
        self.expectation = nn.Conv2d(self.BINS, 1, 1, bias=False)

    def features(self, x: Tensor) -> list[Tensor]:
        fine = self.fine(x)
        middle = self.middle(fine)
        pools = [self.coarse(middle)]
        for _ in range(3):
            pools.append(functional.max_pool2d(pools[-1], 5, 1, 2))
        levels = [self.pyramid(torch.cat(pools, 1))]
        for stage, skip in zip(self.up, (middle, fine), strict=True):
            grown = functional.interpolate(levels[-1], scale_factor=2.0)
            levels.append(stage(torch.cat([grown, skip], 1)))
        outputs = [levels.pop()]
        for stage, shrink in zip(self.down, self.shrink, strict=True):
            outputs.append(stage(torch.cat([shrink(outputs[-1]), levels.pop()], 1)))
        return outputs

    def forward(self, x: Tensor) -> Tensor:
        heads = zip(self.features(x), self.boxes, self.classes, strict=True)
        cells = [torch.cat([boxes(y), classes(y)], 1).flatten(2) for y, boxes, classes in heads]
        bins, scores = torch.cat(cells, 2).split([4 * self.BINS, self.CLASSES], 1)
        sides = self.expectation(bins.unflatten(1, (4, self.BINS)).transpose(1, 2).softmax(1))
        return torch.cat([sides.flatten(1, 2), scores.sigmoid()], 1)


class SuperResolution(nn.Module):
    """Real-ESRGAN's compact network, which enlarges four times."""

    def __init__(self, width: int = 48, depth: int = 4) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before in [3] + [width] * depth:
            layers += [nn.Conv2d(before, width, 3, 1, 1), nn.PReLU(width)]
        self.body = nn.Sequential(*layers, nn.Conv2d(width, 3 * 16, 3, 1, 1), nn.PixelShuffle(4))

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x) + functional.interpolate(x, scale_factor=4.0)


class TextReader(nn.Module):
    """A CRNN: convolutions that flatten a line of text, then two bidirectional LSTMs."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for index, (before, after) in enumerate(pairwise([1, 32, 64, 128, 128])):
            pool = nn.MaxPool2d((2, 2 if index < 2 else 1))
            layers += [nn.Conv2d(before, after, 3, 1, 1), nn.BatchNorm2d(after), nn.ReLU(), pool]
        self.body = nn.Sequential(*layers)
        self.lstm = nn.LSTM(256, 256, 2, bidirectional=True)
        self.letters = nn.Linear(512, 97)

    def forward(self, x: Tensor) -> Tensor:
        columns = self.body(x).flatten(1, 2).permute(2, 0, 1)
        return self.letters(self.lstm(columns)[0]).log_softmax(2)
