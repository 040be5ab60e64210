"""One-time sign-in links, which stand in for a default password."""

from models.units import MINUTE
from nearwatch.access.accounts import Accounts
from nearwatch.api.settings import ServerSettings

LINK_PATH = "/sign-in/link"


def sign_in_link(accounts: Accounts, name: str, server: ServerSettings, url: str | None = None) -> str:
    key = accounts.issue(name, "link", round(server.link_minutes * MINUTE))
    return f"{(url or server.url()).rstrip('/')}{LINK_PATH}?key={key}"
