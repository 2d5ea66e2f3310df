"""The parts of an experiment's report."""
