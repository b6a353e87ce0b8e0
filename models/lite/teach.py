"""Adds the kind "taught" to the training pictures: paintings as cunet enlarges them, with its clean lines."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

# Reduced so much, a page has lines as fine as those of a video's frame.
REDUCTION = 1.6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that prepare.py filled")
    parser.add_argument("--paintings", type=Path, required=True, help="folder of PNG pages")
    args = parser.parse_args()
    command = Path(__file__).parents[2] / "dist/lib/cli.js"
    with tempfile.TemporaryDirectory() as folder:
        for file in sorted(args.paintings.glob("*.png")):
            page = Image.open(file).convert("RGB")
            size = (round(page.width / REDUCTION), round(page.height / REDUCTION))
            page.resize(size, Image.Resampling.BICUBIC).save(Path(folder, file.name))
        options = ["-m", "cunet", "-n", "-1", "-s", "2"]
        subprocess.run(["node", command, "-i", folder, "-o", args.data / "taught", *options], check=True)


if __name__ == "__main__":
    main()
