"""Prints what Pillow makes of each file that is named, as a line of JSON."""

import base64
import importlib
import json
import sys

import pillow_heif
from PIL import Image, ImageOps, ImageSequence

pillow_heif.register_heif_opener()
importlib.import_module("pillow_jxl")


def describe(frame):
    upright = ImageOps.exif_transpose(frame)
    if upright.mode.startswith("I"):
        upright = upright.convert("I").point(lambda value: value / 257 + 0.5).convert("L")
    data = base64.b64encode(upright.convert("RGBA").tobytes()).decode()
    return {"width": upright.width, "height": upright.height, "data": data}


def read_deep_heic(path):
    """The plugin drops the low bits before it converts to RGB, which costs up to 3 levels."""
    deep = pillow_heif.open_heif(path, convert_hdr_to_8bit=False)
    mode = deep.mode.removesuffix(";16")
    return Image.frombytes(mode, deep.size, bytes(deep.data)[1::2], "raw", mode, deep.stride // 2)


def read(path):
    with Image.open(path) as image:
        is_deep_heic = image.format == "HEIF" and image.mode.startswith("RGB") and image.info["bit_depth"] > 8
        still = describe(read_deep_heic(path) if is_deep_heic else image)
        frames = [
            {**describe(frame), "milliseconds": frame.info.get("duration", 0)}
            for frame in ImageSequence.Iterator(image)
        ]
        skipped = 1 if image.info.get("default_image") else 0
        return {"still": still, "frames": frames[skipped:], "loop": image.info.get("loop")}


for name in sys.argv[1:]:
    try:
        print(json.dumps(read(name)))
    except (OSError, ValueError, RuntimeError, SyntaxError, NotImplementedError):
        print("null")
