"""Runs the benchmarks and prints their tables in Markdown: python benchmarks/run.py [NAME...]"""

import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

TITLES = {
    "goals": "Whole processes against their goals",
    "scoring": "Millions of rows",
    "floors": "The least that those jobs can cost",
    "commands": "Every command and Python call",
    "growth": "Ten times the usual size",
    "fitting": "Fitting a tree",
    "predicting": "Predicting with our own tree",
    "load_large_tree": "Large model files",
    "office": "Slides and Word against the PDF",
    "recovery": "Recovering a preparation",
    "contributions": "Shapley values",
    "ensembles": "Reports on boosting and a forest",
    "check": "False alarms and planted faults in the check",
    "large_tables": "A hundred million rows, counted where they are",
    "accuracy": "Accuracy of our own tree",
    "brevity": "Brevity of the rules",
    "fuzz_models": "Damaged model files",
}
LIBRARIES = ("numpy", "pandas", "scikit-learn", "dtreeviz", "weasyprint")


def main(names):
    if unknown := [name for name in names if name not in TITLES]:
        sys.exit(f"There is no benchmark {unknown[0]}. Choose from: {', '.join(TITLES)}.")
    machine = f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores"
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    print(f"{machine}, Python {platform.python_version()}, {libraries}.")
    failed = []
    for name in names or TITLES:
        print(f"\n## {TITLES[name]}\n", flush=True)
        # Each in a process of its own, since one of them caps its memory.
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
