"""Make a full-size checkpoint with made-up weights, and upscale a picture with it as chaiNNer does.

It writes model.pth and expected.png into the picture's folder. Then, for each line of input, it runs the job
on native PyTorch and prints the milliseconds.
"""

import io
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from spandrel import ModelLoader
from spandrel.architectures import DAT, ESRGAN, HAT, PLKSR, RCAN, SPAN, Compact, MoSR, OmniSR, SwinIR

SIX_GROUPS = {"upscale": 2, "embed_dim": 180, "num_heads": [6] * 6, "upsampler": "pixelshuffle"}
NETWORKS = {
    "ESRGAN": lambda: ESRGAN.ESRGAN(scale=4),
    "Compact": lambda: Compact.Compact(num_conv=16, upscale=2),
    "SPAN": lambda: SPAN.SPAN(num_in_ch=3, num_out_ch=3, upscale=2, norm=False),
    "RealPLKSR": lambda: PLKSR.RealPLKSR(upscaling_factor=4),
    "RCAN": lambda: RCAN.RCAN(scale=2, norm=False),
    "MoSR": lambda: MoSR.MoSR(upscale=2),
    "SwinIR": lambda: SwinIR.SwinIR(**SIX_GROUPS, depths=[6] * 6, window_size=8, mlp_ratio=2),
    "HAT": lambda: HAT.HAT(**SIX_GROUPS, depths=[6] * 6, window_size=16, mlp_ratio=2),
    "DAT": lambda: DAT.DAT(**SIX_GROUPS, depth=[6] * 6, split_size=[8, 32], expansion_factor=4),
    "OmniSR": lambda: OmniSR.OmniSR(res_num=5, up_scale=2),
}

family, picture, threads = sys.argv[1:]
folder = Path(picture).parent
torch.set_num_threads(int(threads))
torch.set_grad_enabled(False)
torch.manual_seed(1)


def read():
    return torch.from_numpy(np.array(Image.open(picture).convert("RGB"))).permute(2, 0, 1)[None] / 255


def upscale(model, destination):
    result = (model(read())[0].permute(1, 2, 0).clamp(0, 1) * 255).round().byte()
    Image.fromarray(result.numpy()).save(destination, "PNG", compress_level=1)


def bring_into_view(model):
    """Scale the last convolution, so that the layers before it show in the result and few pixels clip."""
    calls = []
    layers = [layer for layer in model.model.modules() if isinstance(layer, torch.nn.Conv2d)]
    hooks = [
        layer.register_forward_hook(
            lambda own, _, out: calls.append((own, out.mean((0, 2, 3)), out.std((2, 3)).mean()))
        )
        for layer in layers
    ]
    model(read())
    for hook in hooks:
        hook.remove()
    last, mean, spread = calls[-1]
    adds_no_picture = family in ("ESRGAN", "SPAN", "RCAN", "MoSR", "OmniSR")
    last.weight *= 0.1 / spread
    last.bias.copy_((last.bias - mean) * 0.1 / spread + (0.5 if adds_no_picture else 0))


model = ModelLoader().load_from_state_dict(NETWORKS[family]().state_dict()).eval()
bring_into_view(model)
torch.save(model.model.state_dict(), folder / "model.pth")
upscale(model, folder / "expected.png")
print(model.scale, flush=True)

for _ in sys.stdin:
    start = time.perf_counter()
    upscale(model, io.BytesIO())
    print(1000 * (time.perf_counter() - start), flush=True)
