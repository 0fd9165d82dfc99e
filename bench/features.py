"""Time every feature through the program and the page, on generated data of many shapes.

`scaling` takes a tiny and a usual input, and ten times the cases, the length and the channels. `largest` takes the
study's three largest shapes, and `many` more and more cases.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from generated import Cost, Shape, in_page, run, write

SCALING = [Shape(*sizes, sizes[0]) for sizes in ((20, 1, 30), (100, 3, 200), (1000, 3, 200), (100, 3, 2000), (100, 30, 200))]
LARGEST = [Shape(5890, 144, 62, 3524, 2), Shape(267, 963, 144, 173, 7), Shape(50, 1345, 270, 50, 5)]
MANY = [Shape(cases, 3, 200, 100) for cases in (10_000, 100_000)]
Methods = dict[str, dict[str, str]]
Column = dict[str, str]


def every_method() -> Methods:
    """Networks learn for one epoch, with as few members as make sense."""
    networks = {"epochs": "1", "members": "1"}
    methods = {method["id"]: networks if method["network"] else {} for method in run("models").reply["methods"]}
    return methods | {"lite-diverse": networks | {"members": "2"}}


def cell(*costs: Cost) -> str:
    return f"{' + '.join(f'{cost.seconds:.2f}' for cost in costs)} s, {max(cost.bytes for cost in costs) / 1e6:,.0f} MB"


def program_column(folder: Path, files: list[Path], methods: Methods) -> Column:
    """A method is `fit` with saving, and then `predict` with loading."""
    train, test = files
    column = {"read": cell(run("inspect", train)), "diagnose": cell(run("diagnose", *files, "--out", folder / "report.html"))}
    for method, settings in methods.items():
        flags = [f"--model={method}", "--device=cpu", *(f"--set={key}={value}" for key, value in settings.items())]
        fitting = run("fit", train, *flags, "--out", folder / method)
        column[method] = cell(fitting, run("predict", folder / method, test, "--device=cpu"))
    if "auto" in methods:
        column["explain"] = cell(run("explain", folder / "auto", test, "--case=0", "--out", folder / "why.html"))
        results = folder / "results"
        run("bench", "--data", folder, "--datasets=Waves", "--models=minirocket,euclidean", "--runs=5", "--out", results)
        column["report"] = cell(run("report", results))
    return column


def largest_column(_: Path, files: list[Path], __: Methods) -> Column:
    return {"diagnose": cell(run("diagnose", *files)), "rocket": cell(run("evaluate", *files, "--model=rocket"))}


def page_column(folder: Path, files: list[Path], methods: Methods) -> Column:
    """Each is the wait from a drop or a click to its result."""
    results = shutil.make_archive(str(folder / "results"), "zip", folder / "results") if (folder / "results").exists() else None
    seconds = in_page(files=files, methods=methods, everything=True, results=results)
    return {feature: f"{' + '.join(f'{part:.1f}' for part in parts)} s" for feature, parts in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", choices=["scaling", "largest", "many"])
    parser.add_argument("--faces", default="program,page")
    args = parser.parse_args()
    plans: dict[str, tuple[list[Shape], Methods]] = {
        "scaling": (SCALING, every_method()),
        "largest": (LARGEST, {"rocket": {}}),
        "many": (MANY, {"minirocket": {}}),
    }
    shapes, methods = plans[args.inputs]
    timers: dict[str, Callable[[Path, list[Path], Methods], Column]] = {
        "program": largest_column if args.inputs == "largest" else program_column,
        "page": page_column,
    }
    tables: dict[str, list[Column]] = {face: [] for face in args.faces.split(",")}
    for shape in shapes:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "Waves").mkdir()
            files = write(Path(folder, "Waves"), shape)
            for face, columns in tables.items():
                columns.append(timers[face](Path(folder), files, methods))
    for face, columns in tables.items():
        print(f"\n| {face} | {' | '.join(map(str, shapes))} |\n|---|" + "--:|" * len(shapes))
        for feature in columns[0]:
            print(f"| {feature} | {' | '.join(column[feature] for column in columns)} |")


if __name__ == "__main__":
    main()
