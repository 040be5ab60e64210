"""The ways out. Each module is imported only if a receiver uses it."""
