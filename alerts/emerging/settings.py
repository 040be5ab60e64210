"""Settings."""

from models.scale import Section


class EmergingSettings(Section):
    pass


class FeedSettings(Section):
    pass
