"""Time and peak memory of `fit` on more and more generated cases, on one thread."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
CHANNELS, STEPS, CLASSES = 3, 200, 4


def write(path: Path, cases: int) -> None:
    """Noise, with a wave in the first channel whose pace depends on the class."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        file.write("@classLabel true\n@data\n")
        for case in range(cases):
            values = rng.normal(0, 1.5, (CHANNELS, STEPS))
            values[0] += np.sin(rng.uniform(0, 7) + np.arange(STEPS) * (0.3 + 0.03 * (case % CLASSES)))
            file.write(":".join(",".join(map(str, channel)) for channel in values.round(3).tolist()) + f":{case % CLASSES}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="minirocket")
    parser.add_argument("--cases", default="10000,30000,100000")
    args = parser.parse_args()
    print("| cases | time | peak memory |\n|--:|--:|--:|")
    for cases in map(int, args.cases.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            write(data := Path(folder, "waves.ts"), cases)
            flags = [f"--model={args.method}", f"--out={folder}/model", "--threads=1"]
            start = time.perf_counter()
            program = subprocess.Popen([ROOT / "target/release/serilab", "fit", data, *flags], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(program.pid, 0)
            if status:
                raise SystemExit("the fit failed")
            print(f"| {cases:,} | {time.perf_counter() - start:.1f} s | {usage.ru_maxrss * 1024 / 1e9:.2f} GB |", flush=True)


if __name__ == "__main__":
    main()
