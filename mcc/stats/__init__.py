"""Tests and rank tables on a plain table of scores."""
