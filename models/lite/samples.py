"""Pairs of a small, perhaps compressed, picture and its full-size original."""

import io
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import TypeVar

import av
import numpy as np
import torch
from av.video.reformatter import Interpolation
from PIL import Image
from recipes import Recipe
from torch import Tensor

FILTER_SHARES = {
    Image.Resampling.BICUBIC: 72,
    Image.Resampling.LANCZOS: 10,
    Image.Resampling.BOX: 10,
    Image.Resampling.HAMMING: 5,
    Image.Resampling.BILINEAR: 3,
}
H264_SHARE = 0.65
PATCH = 50
# Cut off after halving, so that neither the filter's edge nor a codec's grid has a fixed place.
SLACK = 12
ORIGINAL_PATCH = 2 * (PATCH + SLACK)

T = TypeVar("T")


def pick(shares: dict[T, int], rng: Random) -> T:
    return rng.choices(list(shares), list(shares.values()))[0]


def as_jpeg(picture: Image.Image, quality: int, rng: Random) -> Image.Image:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality, subsampling=pick({"4:2:0": 3, "4:4:4": 1}, rng))
    return Image.open(file)


def as_h264(picture: Image.Image, quantizer: int, rng: Random) -> Image.Image:
    """The picture as a key frame, or as predicted from a moved copy of itself."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = picture.size
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 24), 1
    encoder.options = {"qp": str(quantizer), "preset": "faster", "tune": "zerolatency"}
    pictures = [picture]
    if rng.random() < 0.5:
        motion = (rng.uniform(-2, 2), rng.uniform(-2, 2))
        pictures.insert(0, picture.rotate(0, Image.Resampling.BICUBIC, translate=motion))
    frames = [av.VideoFrame.from_ndarray(np.asarray(one), "rgb24") for one in pictures]
    packets = [packet for frame in [*frames, None] for packet in encoder.encode(frame)]
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count = 1
    decoded = [frame for packet in [*packets, None] for frame in decoder.decode(packet)]
    # Without these flags the conversion is up to two levels too dark, which a network would learn to undo.
    exact = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
    return Image.fromarray(decoded[-1].reformat(format="rgb24", interpolation=exact).to_ndarray())


def as_batch(pictures: list[Image.Image]) -> Tensor:
    """Channels stay last in memory, where PyTorch's convolutions are a quarter faster."""
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 255


def square(picture: Image.Image, left: int, top: int, side: int) -> Image.Image:
    return picture.crop((left, top, left + side, top + side))


def has_detail(patch: Image.Image, rng: Random) -> bool:
    """Flat patches teach little, so a patch passes with a chance that grows with its edges."""
    grey = np.asarray(patch.convert("L"), np.float32)[SLACK:-SLACK, SLACK:-SLACK]
    return bool(np.abs(grey[1:, 1:] - grey[:-1, :-1]).mean() > rng.uniform(-0.05, 5))


class Samples:
    """Draws patches from one side of the split: the last eighth of each kind is for validation."""

    def __init__(self, data: Path, recipe: Recipe, *, validation: bool) -> None:
        self.damage = recipe.damage
        self.pictures: dict[str, list[Image.Image]] = {}
        for kind in recipe.kind_shares:
            files = sorted((data / kind).glob("*.png"))
            split = len(files) * 7 // 8
            chosen = files[split:] if validation else files[:split]
            pictures = (Image.open(file).convert("RGB") for file in chosen)
            self.pictures[kind] = [one for one in pictures if min(one.size) >= ORIGINAL_PATCH]

    def batch(self, kinds: list[str], rng: Random) -> tuple[Tensor, Tensor]:
        small, large = zip(*(self._pair(kind, rng) for kind in kinds), strict=True)
        return as_batch(list(small)), as_batch(list(large))

    def _original(self, kind: str, rng: Random) -> Image.Image:
        while True:
            picture = rng.choice(self.pictures[kind])
            left, top = (rng.randint(0, side - ORIGINAL_PATCH) for side in picture.size)
            patch = square(picture, left, top, ORIGINAL_PATCH)
            if has_detail(patch, rng):
                break
        if turn := rng.choice([(), *((method,) for method in Image.Transpose)]):
            patch = patch.transpose(*turn)
        if rng.random() < 0.3:
            patch = Image.merge("RGB", rng.sample(patch.split(), 3))
        return patch

    def _pair(self, kind: str, rng: Random) -> tuple[Image.Image, Image.Image]:
        large = self._original(kind, rng)
        small = large.resize((PATCH + SLACK, PATCH + SLACK), pick(FILTER_SHARES, rng))
        if self.damage.h264_quantizers and rng.random() < H264_SHARE:
            small = as_h264(small, rng.randint(*self.damage.h264_quantizers), rng)
        elif self.damage.jpeg_qualities:
            small = as_jpeg(small, rng.randint(*self.damage.jpeg_qualities), rng)
        left, top = rng.randint(2, SLACK - 2), rng.randint(2, SLACK - 2)
        return square(small, left, top, PATCH), square(large, 2 * left, 2 * top, 2 * PATCH)
