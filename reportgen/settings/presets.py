"""The kinds of job that a document can be worded for."""

from typing import Literal

Preset = Literal["fraud", "churn", "lending", "screening", "automation"]

# The two outcomes under the automation preset.
WRONG, RIGHT = "wrong", "right"
