"""Moved to `mcc.common.spreadsheet`, since data sets are exported through it too."""

from mcc.common.spreadsheet import csv_text, protect, restore

__all__ = ["csv_text", "protect", "restore"]
