"""The network: a chain of 3x3 convolutions whose output corrects a plain interpolation.

Grey stays grey by construction. Call a colour with its chroma negated its mirror. Each layer is
constrained so that a mirrored input gives a mirrored output, where the mirror of a feature map
swaps some pairs of channels. A grey picture is its own mirror, so its result is too.
"""

from typing import Any

import torch
from recipes import Shape
from torch import Tensor, nn
from torch.nn import functional

# These bring pixels to about the size of features, and back. They are folded into the weights.
INPUT_GAIN = 4.0
OUTPUT_GAIN = 0.1

LUMA = torch.tensor([0.299, 0.587, 0.114])
COLOUR_MIRROR = 2 * LUMA.expand(3, 3) - torch.eye(3)

Convolution = tuple[Tensor, Tensor]


def interpolation_kernel() -> Tensor:
    """Gives each colour's four subpixels from its value and slope; exact in float16."""
    taps = torch.tensor([[0.125, 1, -0.125], [-0.125, 1, 0.125]])
    return torch.einsum("oi,ay,bx->oabiyx", torch.eye(3), taps, taps).reshape(12, 3, 3, 3)


def crop(pictures: Tensor, like: Tensor) -> Tensor:
    return functional.pad(pictures, [(like.shape[-1] - pictures.shape[-1]) // 2] * 4)


class QuickPRelu(torch.autograd.Function):
    """PyTorch's own PReLU gradient is not vectorised, and would take a sixth of each step."""

    @staticmethod
    def forward(context: Any, features: Tensor, slopes: Tensor) -> Tensor:
        context.save_for_backward(features, slopes)
        return functional.prelu(features, slopes)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        features, slopes = context.saved_tensors
        positive = torch.ops.aten.threshold_backward(gradients[0], features, 0)
        negative = gradients[0] - positive
        by_features = positive.addcmul_(negative, slopes[:, None, None])
        return by_features, negative.mul_(features).sum((0, 2, 3))


class MirroredLayer(nn.Module):
    """Weights and bias share one matrix, because the optimiser preconditions whole matrices."""

    def __init__(self, kernel: Tensor, mirror_in: Tensor, mirror_out: Tensor, shape: Shape) -> None:
        super().__init__()
        self.mirror_in, self.mirror_out = mirror_in, mirror_out
        self.matrix = nn.Parameter(functional.pad(kernel.permute(0, 2, 3, 1).flatten(1), (0, 1)))
        self.has_branch = shape.has_branches
        if self.has_branch:
            # A 3x3 convolution to twice the channels, and a 1x1 one back. It starts by adding nothing.
            outputs, inputs = self.matrix.shape
            self.expand = nn.Parameter(0.04 * torch.randn(2 * outputs, inputs))
            self.squeeze = nn.Parameter(torch.zeros(outputs, 2 * outputs))

    def convolution(self) -> Convolution:
        matrix = self.matrix + self.squeeze @ self.expand if self.has_branch else self.matrix
        shape = (len(matrix), 3, 3, -1)
        mirrored = self.mirror_out @ matrix
        weight = matrix[:, :-1].reshape(shape) + mirrored[:, :-1].reshape(shape) @ self.mirror_in
        bias = matrix[:, -1] + mirrored[:, -1]
        return weight.permute(0, 3, 1, 2).contiguous() / 2, bias / 2


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        channels = shape.channels
        self.partners = [one ^ 1 if one < 2 * shape.mirrored_pairs else one for one in range(channels)]
        feature_mirror = torch.eye(channels)[self.partners]
        edges = 0.3 * torch.randn(channels, 3, 3, 3)
        edges -= edges.mean((2, 3), keepdim=True)
        # A deep chain without residuals trains well when it starts near the identity.
        identity = nn.init.dirac_(torch.empty(channels, channels, 3, 3))
        hidden = [0.8 * identity + 0.04 * torch.randn_like(identity) for _ in range(shape.hidden_layers)]
        subpixel_mirror = torch.kron(COLOUR_MIRROR, torch.eye(4))
        self.layers = [
            MirroredLayer(edges, COLOUR_MIRROR, feature_mirror, shape),
            *(MirroredLayer(kernel, feature_mirror, feature_mirror, shape) for kernel in hidden),
            MirroredLayer(0.01 * torch.randn(12, channels, 3, 3), feature_mirror, subpixel_mirror, shape),
        ]
        self.registered_layers = nn.ModuleList(self.layers)
        self.free_slopes = nn.Parameter(torch.full(((shape.hidden_layers + 1) * channels,), 0.5))

    def slopes(self) -> Tensor:
        """One row of PReLU slopes for each layer but the last."""
        slopes = self.free_slopes.view(-1, self.shape.channels)
        return (slopes + slopes[:, self.partners]) / 2

    def convolutions(self) -> list[Convolution]:
        (head, head_bias), *hidden, (tail, tail_bias) = (one.convolution() for one in self.layers)
        head = head * INPUT_GAIN
        centred_on_grey = head_bias - 0.5 * head.sum((1, 2, 3))
        return [(head, centred_on_grey), *hidden, (tail * OUTPUT_GAIN, tail_bias * OUTPUT_GAIN)]

    def forward(self, small: Tensor, flat_colours: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the enlarged pictures, and how far each flat colour's subpixels would drift."""
        features, drift, slopes = small, flat_colours, self.slopes()
        for index, (weight, bias) in enumerate(self.convolutions()):
            # Training pads the middle layers with zeros, so that less of each small patch is lost to context.
            padding = int(self.training and 2 <= index < self.shape.hidden_layers - 1)
            features = functional.conv2d(features, weight, bias, padding=padding)
            drift = functional.linear(drift, weight.sum((2, 3)), bias)
            if index < len(slopes):
                features = QuickPRelu.apply(features, slopes[index])
                drift = functional.prelu(drift, slopes[index])
        interpolated = crop(functional.conv2d(small, interpolation_kernel()), like=features)
        return functional.pixel_shuffle(features + interpolated, 2), drift
