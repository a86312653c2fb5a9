"""What `rank` and `batch` print about a screen."""

from qa_gui.cli.terminal import table_text
from qa_gui.pipeline import Screen, screen_verdict

_ROWS_SHOWN = 10
_COLUMNS = ("p_correct", "binder_quality", "plddt", "iptm", "ipsae", "site", "models", "job")


def print_screen(screen: Screen) -> None:
    table = screen.table
    best = table.order[:_ROWS_SHOWN]
    scores = ["rank", table.ranked_by if table.has(table.ranked_by) else "score", *filter(table.has, _COLUMNS)]
    print(f"Ranked {len(screen):,} jobs by their best models' {table.ranked_by or 'name'}. groups.csv has them all.")
    print(table_text({table.column(name): table.values[name][best] for name in scores}))
    print(screen_verdict(table))
