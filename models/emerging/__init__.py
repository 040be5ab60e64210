"""Flare-ups: places where recent incidents outrun the place's own history."""
