"""What the command line tells a suite."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    plugin: Path
    rounds: int = 3
    """How often to repeat a measurement; the fastest counts."""
    only: str = ""

    def selects(self, case: str) -> bool:
        """Whether `--only` lets this program or kernel run."""
        return re.search(self.only, case) is not None
