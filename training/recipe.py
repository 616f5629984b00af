"""What every recipe shares."""

import argparse
import logging
from pathlib import Path


def data_folder(description: str | None) -> Path:
    """The recipe's one argument."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    return parser.parse_args().data
