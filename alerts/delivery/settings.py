"""Settings."""

from models.scale import Section


class AlertingSettings(Section):
    pass
