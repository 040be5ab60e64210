"""Single sign-on by OpenID Connect: the authorisation code flow with PKCE, through Authlib."""

import hmac
import ssl
from typing import NamedTuple

import httpx
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth

from nearwatch.api.settings import OidcSettings


class SignOnFailed(Exception):
    """The message names the step that failed, and nothing that the provider said of the person."""


class Attempt(NamedTuple):
    """What ties the provider's answer to the browser that asked. That browser keeps it meanwhile."""

    state: str
    nonce: str
    verifier: str


class Identity(NamedTuple):
    name: str
    subject: str


_FAILURES = (AuthlibBaseError, httpx.HTTPError, ValueError, RuntimeError)


class Provider:
    def __init__(self, settings: OidcSettings, callback: str) -> None:
        self._settings = settings
        self._callback = callback
        self._client = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=settings.issuer.rstrip("/") + "/.well-known/openid-configuration",
            client_kwargs={
                "scope": settings.scope,
                "code_challenge_method": "S256",
                "verify": ssl.create_default_context(),
            },
        )

    async def begin(self) -> tuple[str, Attempt]:
        """Where to send the browser, and what it must bring back."""
        try:
            made = await self._client.create_authorization_url(self._callback)
        except _FAILURES as error:
            raise SignOnFailed(f"cannot read the provider's configuration ({type(error).__name__})") from None
        return made["url"], Attempt(made["state"], made["nonce"], made["code_verifier"])

    async def finish(self, attempt: Attempt, state: str, code: str) -> Identity:
        if not (all(attempt) and code and hmac.compare_digest(state.encode(), attempt.state.encode())):
            raise SignOnFailed("the answer is not to a request that this browser made")
        try:
            token = await self._client.fetch_access_token(
                self._callback, code=code, code_verifier=attempt.verifier
            )
            claims = await self._client.parse_id_token(token, attempt.nonce)
        except _FAILURES as error:
            raise SignOnFailed(f"the provider gave no valid ID token ({type(error).__name__})") from None
        name = (claims or {}).get(self._settings.claim)
        if claims is None or not isinstance(name, str):
            raise SignOnFailed(f"the ID token has no `{self._settings.claim}` claim")
        if self._settings.claim == "email" and claims.get("email_verified") not in (True, "true"):
            raise SignOnFailed("the provider does not vouch for the email address; set another `claim`")
        return Identity(name, f"{claims['iss']} {claims['sub']}")
