"""Gradient-boosted trees: binned by mcc, grown by XGBoost, and kept as plain arrays."""
