"""One line of the table of timings."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Row:
    work: str
    value: float | None
    """None if it could not be measured. `detail` then says why."""
    unit: Literal["times", "s", "ms", "GB"]
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def verdict(self) -> str:
        """Empty for a row with no target."""
        if self.value is None:
            return "skipped"
        if self.at_least is not None:
            return "met" if self.value >= self.at_least else "missed"
        if self.at_most is not None:
            return "met" if self.value <= self.at_most else "missed"
        return ""

    def cells(self) -> tuple[str, str, str, str, str]:
        """The work, what was measured, the target, the verdict and the detail."""
        measured = "" if self.value is None else f"{self.value:,.{(self.value < 10) + (self.value < 100)}f} {self.unit}"
        limits = {">=": self.at_least, "<=": self.at_most}
        target = "".join(f"{sign} {limit:g}" for sign, limit in limits.items() if limit is not None)
        return self.work, measured, target, self.verdict, self.detail
