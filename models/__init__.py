"""The mathematics: arrays in, values out. No I/O, no clock, no global random state."""
