"""Reading, finding, preparing and splitting data sets."""
