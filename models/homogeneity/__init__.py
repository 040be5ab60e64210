"""How alike the offenders of a hotspot are, and whether that is more than chance."""
