"""The one account of rows: rows in = rows used + rows left out, each with a reason."""

from collections import Counter
from dataclasses import dataclass, field

from absakit.data.records import Row


@dataclass
class Account:
    rows: int = 0
    used: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    opinions: int = 0
    moved: int = 0
    """Rows whose offsets missed the aspect, and were moved to it."""

    def add(self, row: Row) -> None:
        self.rows += 1
        if row.left_out:
            self.left_out[row.left_out] += 1
            return
        self.used += 1
        self.opinions += len(row.opinions)
        self.moved += row.moved

    def reasons(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items()) or "none"
