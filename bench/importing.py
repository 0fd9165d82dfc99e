"""Times the import of a generated continuous CSV beside pandas, which only reads it, on one thread."""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from generated import measure, run

CHANNELS = 6
BOUT = 10_000
PANDAS = "import pandas, sys, time; t = time.perf_counter(); pandas.read_csv(sys.argv[1]); print(time.perf_counter() - t)"


def generate(path: Path, megabytes: int, dated: bool) -> int:
    """Returns the number of rows, which are 20 ms apart."""
    rng = random.Random(0)
    pool = [",".join(f"{rng.gauss(0, 3):.4f}" for _ in range(CHANNELS)) for _ in range(9973)]

    def stamp(row: int) -> str:
        clock = f"{row // 180_000 % 24:02}:{row // 3000 % 60:02}:{row // 50 % 60:02}.{row % 50 * 20:03}"
        return f"2031-05-{1 + row // 4_320_000:02} {clock}" if dated else str(1_700_000_000_000 + 20 * row)

    rows = 0
    with path.open("w", encoding="utf-8") as file:
        file.write("time,subject,label,ax,ay,az,gx,gy,gz\n")
        while file.tell() < megabytes * 1e6:
            tags = f"s{rows // (40 * BOUT)},{('walk', 'run', 'sit')[rows // BOUT % 3]}"
            file.writelines(f"{stamp(row)},{tags},{pool[row % len(pool)]}\n" for row in range(rows, rows + BOUT))
            rows += BOUT
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        for dated in (False, True):
            path = Path(folder) / "recording.csv"
            values = generate(path, megabytes, dated) * CHANNELS * 4 / 1e6
            ours, theirs = run("inspect", path, "--threads=1"), measure(sys.executable, "-c", PANDAS, path)
            seconds, peak, their_peak = ours.seconds, ours.bytes / 1e6, theirs.bytes / 1e6
            print(
                f"{'dates' if dated else 'Unix times'}: {megabytes / seconds:.0f} MB/s in {peak:.0f} MB for {values:.0f} MB"
                f" of values; pandas {megabytes / theirs.reply:.0f} MB/s in {their_peak:.0f} MB"
            )


if __name__ == "__main__":
    main()
