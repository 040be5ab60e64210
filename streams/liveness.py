"""How often time is recorded, and when its absence means that processing has stalled."""

TICK_SECONDS = 10
STALL_SECONDS = 60  # without a commit, ticks included
