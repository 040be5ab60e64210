"""Settings."""

from models.scale import Section


class ServerSettings(Section):
    pass


class ConsoleSettings(Section):
    pass
