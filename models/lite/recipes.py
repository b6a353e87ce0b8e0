"""What tells the networks apart that these scripts train."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    channels: int
    mirrored_pairs: int
    hidden_layers: int
    # Whether each layer is trained with a second, wider branch, which folds into it.
    has_branches: bool = False

    @property
    def context(self) -> int:
        return self.hidden_layers + 2


@dataclass(frozen=True)
class Damage:
    """How inputs are compressed. With neither range they are not; with both, H.264 is the more frequent."""

    jpeg_qualities: tuple[int, int] | None = None
    h264_quantizers: tuple[int, int] | None = None


@dataclass(frozen=True)
class Recipe:
    shape: Shape
    kind_shares: dict[str, int]
    damage: Damage


LITE = Shape(channels=32, mirrored_pairs=7, hidden_layers=9)
# 16 channels are one cache line, and two of the engine's blocks of columns.
TINY = Shape(channels=16, mirrored_pairs=3, hidden_layers=4, has_branches=True)

LITE_SHARES = {"clip-art": 32, "painting": 26, "line-art": 23, "photo": 15, "text": 3, "screentone": 1}
# A network this small cannot be good at everything, so it sees more drawings.
# teach.py makes the kind "taught".
TINY_SHARES = {"clip-art": 30, "painting": 16, "taught": 18, "line-art": 28, "photo": 6, "text": 2}

RECIPES = {
    "lite/scale2x": Recipe(LITE, LITE_SHARES, Damage()),
    "lite/denoise-low": Recipe(LITE, LITE_SHARES, Damage(jpeg_qualities=(55, 98))),
    "lite/denoise-high": Recipe(LITE, LITE_SHARES, Damage(jpeg_qualities=(25, 75))),
    "tiny/scale2x": Recipe(TINY, TINY_SHARES, Damage()),
    "tiny/denoise": Recipe(TINY, TINY_SHARES, Damage(jpeg_qualities=(45, 95), h264_quantizers=(16, 34))),
}
