"""E-mail, chat and SMS, through Apprise."""

import logging
from collections.abc import Sequence

import apprise

from alerts.alert import SEVERITIES
from alerts.delivery.channels.channel import Channel, Undelivered
from alerts.delivery.notice import Notice
from alerts.delivery.settings import Receiver
from alerts.delivery.text import message
from models.errors import InputError

# These libraries' messages quote addresses and replies, which may hold a password.
for library in ("apprise", "urllib3", "oauthlib", "requests_oauthlib"):
    logging.getLogger(library).setLevel(logging.CRITICAL + 1)
logging.getLogger("apprise").disabled = True  # it lowers its own level while it sends

_TYPES = {"info": "info", "warning": "warning", "critical": "failure"}


class People(Channel):
    present_state = True

    def __init__(self, receiver: Receiver) -> None:
        # Without the masks, chat messages would have each reader's client fetch an icon from the internet.
        asset = apprise.AppriseAsset(
            app_id="nearwatch",
            app_desc="nearwatch",
            app_url="",
            image_url_mask="",
            image_url_logo="",
            async_mode=False,
            interpret_emojis=False,
        )
        self._apprise = apprise.Apprise(asset=asset)
        if not (receiver.url and self._apprise.add(receiver.url)):
            raise InputError(
                "`url` must be an Apprise address, such as mailtos://USER:PASSWORD@HOST?to=ADDRESS"
            )
        if len(self._apprise) > 1:
            raise InputError(
                "`url` holds several services; give each its own receiver, so that one can fail alone"
            )
        service = self._apprise[0]
        service.socket_connect_timeout = service.socket_read_timeout = receiver.timeout

    def send(self, notices: Sequence[Notice], now: int) -> None:
        title, body = message(notices)
        live = [notice.alert.severity for notice in notices if notice.alert.state != "resolved"]
        kind = _TYPES[max(live, key=SEVERITIES.index)] if live else "success"
        # Declared as text, it is escaped for services that read HTML or Markdown.
        if not self._apprise.notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT):
            raise Undelivered("the service was out of reach or did not accept the message")
