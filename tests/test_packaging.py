"""An editable install finds every folder, so only a wheel would miss one that is not listed."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "explainer").rglob("*.py")}
    names = {".".join(folder.parts) for folder in folders}
    assert set(settings["packages"]) == names | {"explainer.templates"}
