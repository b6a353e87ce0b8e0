"""Trains one network up to a given step, resuming from its checkpoint if there is one."""

import argparse
import copy
from pathlib import Path
from random import Random

import torch
from network import Network, crop
from pytorch_optimizer import SOAP
from recipes import RECIPES
from samples import Samples, pick
from torch import Tensor

BATCH = 6
WARMUP_STEPS = 100
CHECKPOINT_STEPS = 500
AVERAGED_STEPS = 200
VALIDATION_PATCHES = 48
FLAT_COLOURS = 64
DRIFT_WEIGHT = 0.1


def patch_errors(result: Tensor, original: Tensor) -> Tensor:
    """Each patch's root mean square error. Overshooting black or white is free: it is clamped."""
    target = crop(original, like=result)
    error = result - target
    is_clamped = ((target == 0) & (error < 0)) | ((target == 1) & (error > 0))
    return (error.masked_fill(is_clamped, 0).square().mean((1, 2, 3)) + 1e-6).sqrt()


def flat_colours(rng: Random) -> Tensor:
    """Favours the faces and corners of the colour cube, which uniform colours would miss."""
    channels = [rng.uniform(-0.25, 1.25) for _ in range(3 * FLAT_COLOURS)]
    return torch.tensor(channels).view(-1, 3).clamp(0, 1)


def rate_factor(step: int, last_step: int, decay_steps: int) -> float:
    return min((step + 1) / WARMUP_STEPS, 1, (last_step - step) / max(decay_steps, 1))


@torch.no_grad()
def validate(network: Network, samples: Samples) -> str:
    rng = Random(0)
    figures = []
    for kind in samples.pictures:
        small, large = samples.batch([kind] * VALIDATION_PATCHES, rng)
        result, drift = network(small, flat_colours(rng))
        psnr = -20 * patch_errors(result, large).mean().log10()
        figures.append(f"{kind} {psnr:.2f}")
    return f"{', '.join(figures)} dB; flat colours drift {255 * drift.abs().max():.2f} levels"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("data", type=Path, help="the folder that prepare.py filled")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, required=True, help="the step to stop at")
    parser.add_argument("--decay", type=int, default=0, help="last steps, in which the rate falls")
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--start-from", type=Path, help="checkpoint to fine-tune")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    torch.manual_seed(args.seed)
    torch.set_flush_denormal(True)
    recipe = RECIPES[args.model]
    network = Network(recipe.shape)
    if args.start_from:
        network.load_state_dict(torch.load(args.start_from)["average"])
    average = copy.deepcopy(network).eval().requires_grad_(False)
    optimiser = SOAP(network.parameters(), betas=(0.95, 0.99), precondition_frequency=20)
    parts = {"network": network, "average": average, "optimiser": optimiser}
    step = 0
    if args.checkpoint.exists():
        saved = torch.load(args.checkpoint)
        step = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    training = Samples(args.data, recipe, validation=False)
    validation = Samples(args.data, recipe, validation=True)
    while step < args.steps:
        # Seeding every step gives a resumed run the same patches as an unbroken one.
        rng = Random(f"{args.seed} {args.model} {step}")
        small, large = training.batch([pick(recipe.kind_shares, rng) for _ in range(BATCH)], rng)
        result, drift = network(small, flat_colours(rng))
        loss = patch_errors(result, large).mean() + DRIFT_WEIGHT * drift.abs().mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.2)
        optimiser.param_groups[0]["lr"] = args.rate * rate_factor(step, args.steps, args.decay)
        optimiser.step()
        step += 1
        for averaged, current in zip(average.parameters(), network.parameters(), strict=True):
            averaged.lerp_(current.detach(), max(1 / AVERAGED_STEPS, 1 / step))

        if step % CHECKPOINT_STEPS == 0 or step == args.steps:
            unfinished = args.checkpoint.with_suffix(".partial")
            states = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step, **states}, unfinished)
            unfinished.replace(args.checkpoint)
            print(f"step {step}: {validate(average, validation)}", flush=True)


if __name__ == "__main__":
    main()
