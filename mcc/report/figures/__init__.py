"""Figures from plain numbers and names. Each function returns a matplotlib figure.

The plotting area has a fixed size in inches, and the saved image grows to hold the labels, so no
name is ever squeezed against another.
"""
