"""Signing a user in to an app. The SDK does discovery, registration, PKCE and refresh; we keep what it stores."""

from dataclasses import dataclass, field
from typing import Protocol

from mcp.client.oauth import (
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StoreKey,
    UserAuth,
)

from playground.domain.errors import Invalid


class Vault(Protocol):
    """Encrypted values of one user for one app."""

    async def get(self, key: str) -> str | None: ...

    async def swap(self, key: str, expected: str | None, value: str | None, seconds: int | None) -> bool: ...


@dataclass(frozen=True)
class _Store:
    vault: Vault

    async def get(self, key: StoreKey, /) -> str | None:
        return await self.vault.get(str(key))

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        return await self.vault.swap(str(key), expected, value, ttl)


@dataclass(frozen=True)
class Account:
    url: str = field(repr=False)
    user: str
    vault: Vault
    issuer: str = ""
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    """A client that staff registered, for a server that lets none register itself."""

    def auth(self) -> UserAuth:
        return self._client().auth(self.url, user_id=self.user)

    async def start_sign_in(
        self, *, redirect_uri: str, browser: str, scopes: tuple[str, ...], back_to: dict[str, str]
    ) -> str:
        """The page on which the user consents. `redirect_uri` holds `{issuer_hash}`."""
        try:
            auth = self.auth()
            request = await auth.start_authorization(
                session_id=browser, data=back_to, additional_scopes=scopes, redirect_uri=redirect_uri
            )
        except PreRegistrationRequiredError as error:
            raise Invalid(
                f"{error.issuer} lets no client register itself. Enter a key instead, or have staff register an OAuth "
                f"client there with the redirect address {error.redirect_uri} and add it to this app."
            ) from None
        except (OAuthError, ValueError) as error:
            raise Invalid(f"Signing in could not start: {error}.") from None
        return request.url

    async def finish_sign_in(self, callback_url: str, *, browser: str) -> dict[str, str]:
        """Store the tokens, and return the `back_to` that the sign-in started with."""
        try:
            result = await self._client().finish_authorization(callback_url, user_id=self.user, session_id=browser)
        except OAuthError as error:
            declined = error.reason == "access_denied"
            raise Invalid("Access was not granted." if declined else f"Signing in failed: {error}.") from None
        return dict(result.data)

    async def sign_out(self) -> None:
        """Also asks the server to revoke the tokens."""
        await self.auth().delete_tokens()

    def _client(self) -> OAuthApp:
        settings = {}
        if self.client_id:
            secret = self.client_secret or None
            client = RegisteredClient(issuer=self.issuer, client_id=self.client_id, client_secret=secret)
            settings[self.url] = ServerSettings(client=client)
        return OAuthApp("Agent Playground", store=_Store(self.vault), server_settings=settings)
