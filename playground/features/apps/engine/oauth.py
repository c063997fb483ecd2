"""Signing a user in to an app. The SDK does discovery, registration, PKCE and refresh; we keep what it stores."""

from contextlib import suppress
from dataclasses import dataclass

from mcp.client.oauth import (
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    UserAuth,
)

from playground.domain.errors import Invalid
from playground.features.apps.engine.pool import Server


@dataclass(frozen=True)
class Account:
    server: Server

    def auth(self) -> UserAuth | None:
        return self._auth() if self.server.token_store else None

    async def start_sign_in(self, *, redirect_uri: str, browser: str, scopes: list[str], note: str) -> str:
        """The page on which the user consents. `redirect_uri` holds `{issuer_hash}`."""
        try:
            request = await self._auth().start_authorization(
                session_id=browser, data={"note": note}, additional_scopes=scopes, redirect_uri=redirect_uri
            )
        except PreRegistrationRequiredError as error:
            raise Invalid(
                f"{error.issuer} lets no client register itself. Enter a key instead, or have staff register an OAuth "
                f"client there with the redirect address {error.redirect_uri} and add it to this app."
            ) from None
        except (OAuthError, ValueError) as error:
            raise Invalid(f"Signing in could not start. {self._words(error)}") from None
        if not request.url.startswith(("https://", "http://")):
            raise Invalid("Signing in could not start. The app's sign-in page is not a web address.")
        return request.url

    async def finish_sign_in(self, callback_url: str, *, browser: str) -> str:
        """Store the tokens, and return the note that the sign-in started with."""
        try:
            result = await self._client().finish_authorization(
                callback_url, user_id=self.server.user, session_id=browser
            )
        except OAuthError as error:
            if error.reason == "access_denied":
                raise Invalid("You did not grant access, so nothing was connected.") from None
            raise Invalid(f"Signing in failed. {self._words(error)}") from None
        return str(result.data["note"])

    async def sign_out(self) -> None:
        """Ask the server to revoke the tokens. One that is down can't keep a user signed in here."""
        with suppress(OAuthError, Invalid):
            await self._auth().delete_tokens()

    def _words(self, error: Exception) -> str:
        address = self.server.address
        return address.hide_secrets(str(error).replace(address.url, address.where)).rstrip(".") + "."

    def _auth(self) -> UserAuth:
        return self._client().auth(self.server.address.url, user_id=self.server.user)

    def _client(self) -> OAuthApp:
        if self.server.token_store is None:
            raise Invalid("This app has no sign-in.")
        address, settings = self.server.address, {}
        if address.client_id:
            secret = address.client_secret or None
            client = RegisteredClient(issuer=address.issuer, client_id=address.client_id, client_secret=secret)
            settings[address.url] = ServerSettings(client=client)
        return OAuthApp("Agent Playground", store=self.server.token_store, server_settings=settings)
