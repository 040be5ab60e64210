"""A streaming early-warning monitor for crime hotspots, near repeats and recidivism risk."""
