"""From a config to a results folder."""
