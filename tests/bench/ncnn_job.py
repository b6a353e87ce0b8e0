"""Upscale a picture with cunet on native ncnn for each line of input, and print the milliseconds.

It does what waifu2x-ncnn-vulkan does on a CPU, with the picture in one tile, which is its fastest way.
"""

import io
import sys
import time

import ncnn
import numpy as np
from PIL import Image

CONTEXT = 18

network, picture, threads = sys.argv[1:]
net = ncnn.Net()
net.opt.use_vulkan_compute = False
net.opt.num_threads = int(threads)
net.load_param(f"{network}.param")
net.load_model(f"{network}.bin")

for _ in sys.stdin:
    start = time.perf_counter()
    pixels = np.asarray(Image.open(picture).convert("RGB"), dtype=np.float32) / 255
    padded = np.pad(pixels, ((CONTEXT, CONTEXT), (CONTEXT, CONTEXT), (0, 0)), mode="edge")
    planes = np.ascontiguousarray(padded.transpose(2, 0, 1))
    with net.create_extractor() as extractor:
        extractor.input(net.input_names()[0], ncnn.Mat(planes))
        inferring = time.perf_counter()
        status, output = extractor.extract(net.output_names()[0])
        inferred = time.perf_counter()
        result = np.array(output).transpose(1, 2, 0)
    assert status == 0 and result.shape == (2 * pixels.shape[0], 2 * pixels.shape[1], 3)
    Image.fromarray((result * 255 + 0.5).clip(0, 255).astype(np.uint8)).save(
        io.BytesIO(), "PNG", compress_level=1
    )
    print(1000 * (time.perf_counter() - start), 1000 * (inferred - inferring), flush=True)
