"""Small data sets with planted faults. Every row is model-written; README.md here lists the faults."""

from pathlib import Path


def demo_contracts() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.yaml"))
