"""CloudEvents 1.0 over HTTP, signed as the Standard Webhooks specification lays down."""

import hashlib
import hmac
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from alerts.delivery.channels.http import HttpChannel
from alerts.delivery.notice import Notice
from alerts.delivery.settings import Receiver
from models.errors import InputError
from models.units import SECOND, to_datetime


def cloud_event(notice: Notice) -> dict[str, Any]:
    alert = notice.alert
    return {
        "specversion": "1.0",
        "id": notice.id,
        "source": f"/nearwatch/{quote(alert.jurisdiction, safe='')}",
        "type": f"nearwatch.alert.{alert.news}",
        "subject": alert.id,
        "time": to_datetime(notice.at),
        "datacontenttype": "application/json",
        "data": alert,
    }


def signature(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{b64encode(digest).decode()}"


class Webhook(HttpChannel):
    def __init__(self, receiver: Receiver) -> None:
        secret = receiver.secret or ""
        try:
            self._key = (
                b64decode(secret[6:], validate=True) if secret.startswith("whsec_") else secret.encode()
            )
        except ValueError:
            raise InputError("a `secret` that starts with whsec_ must go on in base64") from None
        super().__init__(receiver)

    def send(self, notices: Sequence[Notice], now: int) -> None:
        events = [cloud_event(notice) for notice in notices]
        if len(events) == 1:
            body, media_type, message_id = msgspec.json.encode(events[0]), "cloudevents", notices[0].id
        else:
            body, media_type = msgspec.json.encode(events), "cloudevents-batch"
            message_id = hashlib.blake2b(body, digest_size=10).hexdigest()
        headers = {
            "Content-Type": f"application/{media_type}+json; charset=utf-8",
            "webhook-id": message_id,
            "webhook-timestamp": str(now // SECOND),
        }
        if self._key:
            headers["webhook-signature"] = signature(self._key, message_id, now // SECOND, body)
        self.post(body, headers)
