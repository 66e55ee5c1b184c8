"""Print the oldest allowed release of each library that a user's environment is likely to hold already."""

import tomllib
from pathlib import Path

SHARED = ("matplotlib", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")

for requirement in tomllib.loads(Path("pyproject.toml").read_text())["project"]["dependencies"]:
    if requirement.partition(">=")[0] in SHARED:
        print(requirement.replace(">=", "=="))
