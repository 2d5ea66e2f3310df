"""`mcc export`: what another person needs to repeat a study."""
