"""Reads a list of requests as JSON, saves each with Pillow, and prints the files as a list in Base64."""

import base64
import importlib
import io
import json
import sys

import pillow_heif
from PIL import Image

pillow_heif.register_heif_opener()
importlib.import_module("pillow_jxl")


def save(pictures, kind, options):
    first, *others = [Image.open(io.BytesIO(base64.b64decode(png))) for png in pictures]
    more = {"save_all": True, "append_images": others} if others else {}
    file = io.BytesIO()
    first.save(file, kind, **options, **more)
    return base64.b64encode(file.getvalue()).decode()


print(json.dumps([save(**request) for request in json.load(sys.stdin)]))
