"""Saves an indexed picture with Pillow, or prints what Pillow finds in one. Both as JSON with Base64."""

import base64
import io
import json
import sys

from PIL import Image, ImageSequence


def save(kind, size, frames, palette, options):
    first, *others = [Image.frombytes("P", size, bytes(indices)) for indices in frames]
    for frame in [first, *others]:
        frame.putpalette(palette)
    more = (
        {"save_all": True, "append_images": others, "duration": 100, "palette": bytes(palette)}
        if others
        else {}
    )
    file = io.BytesIO()
    first.save(file, kind, optimize=False, **options, **more)
    return base64.b64encode(file.getvalue()).decode()


def read(file):
    image = Image.open(io.BytesIO(base64.b64decode(file)))
    facts = {
        "format": image.format,
        "mode": image.mode,
        "indices": list(image.tobytes()),
        "palette": image.getpalette(),
    }
    return {**facts, "frames": len(list(ImageSequence.Iterator(image)))}


request = json.load(sys.stdin)
print(json.dumps(read(**request) if "file" in request else save(**request)))
