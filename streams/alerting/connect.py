"""From receivers' settings to channels. A channel's library is imported only if a receiver needs it."""

from alerts.delivery.channels.channel import Channel
from alerts.delivery.settings import Receiver
from models.errors import InputError
from streams.kafka.settings import KafkaSettings

# A setting that a channel would pass over, such as a secret that signs nothing, is an error.
_KEYS = {
    "webhook": {"url", "secret", "token", "ca_file"},
    "alertmanager": {"url", "token", "ca_file"},
    "apprise": {"url"},
    "kafka": {"topic"},
}


def open_channel(name: str, receiver: Receiver, kafka: KafkaSettings) -> Channel:
    try:
        for key in sorted(set.union(*_KEYS.values()) - _KEYS[receiver.type]):
            if getattr(receiver, key) is not None:
                raise InputError(f"`{key}` does not apply to the type {receiver.type}")
        return _open(receiver, kafka)
    except InputError as error:
        raise InputError(f"bad setting in alerting.receivers.{name}: {error}") from None


def _open(receiver: Receiver, kafka: KafkaSettings) -> Channel:
    if receiver.type == "webhook":
        from alerts.delivery.channels.webhook import Webhook

        return Webhook(receiver)
    if receiver.type == "alertmanager":
        from alerts.delivery.channels.alertmanager import Alertmanager

        return Alertmanager(receiver)
    if receiver.type == "apprise":
        from alerts.delivery.channels.people import People

        return People(receiver)
    from streams.alerting.topic import Topic

    return Topic(receiver, kafka)
