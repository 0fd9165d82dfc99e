"""Times `rocket` on one case of BasicMotions (6 x 100) beside aeon, on one thread, as the median of many tries.

Serilab's time is that of a first prediction in a new process, with its warning on unfamiliar cases left out, as aeon has
none. aeon is warmed up.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import compare
import peers
from generated import PROGRAM

TRIES = 21


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    train, test = compare.pair(parser.parse_args().data, "BasicMotions")
    peer, case = peers.RocketClassifier().fit(*peers.load(train)), peers.load(test)[0][:1]
    peer.predict(case)
    theirs = statistics.median(compare.seconds(lambda: peer.predict(case)) for _ in range(TRIES))
    lines = test.read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder:
        one = Path(folder) / "one.ts"
        one.write_text("\n".join(lines[: lines.index("@data") + 2]), encoding="utf-8")
        command = [str(PROGRAM), "evaluate", str(train), str(one), "--model=rocket"]
        runs = [subprocess.run([*command, "--threads=1", "--json"], check=True, capture_output=True) for _ in range(TRIES)]
    ours = statistics.median(json.loads(run.stdout)["predict_seconds"] for run in runs)
    print(f"Serilab {ours * 1e3:.2f} ms, aeon {theirs * 1e3:.1f} ms: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
