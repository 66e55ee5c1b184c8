"""An OAuth2 access token from an application's own credentials, as Microsoft 365 needs."""

from reportgen.delivery.outcome import RefusalError
from reportgen.settings.email import Email


def fetch_token(email: Email, client_secret: str) -> str:
    import requests
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.requests_client import OAuth2Session

    try:
        with OAuth2Session(
            email.client_id,
            client_secret,
            scope=email.token_scope,
            token_endpoint_auth_method="client_secret_post",
        ) as session:
            # A redirect would carry the secret to a host that the settings do not name.
            reply = session.fetch_token(
                email.token_url, grant_type="client_credentials", timeout=email.timeout, allow_redirects=False
            )
        return str(reply["access_token"])
    except requests.exceptions.SSLError:
        raise RefusalError("The certificate of 'token_url' is not trusted", "next_run") from None
    except (requests.ConnectionError, requests.Timeout, requests.HTTPError):
        raise RefusalError("'token_url' could not be reached, or is out of service", "soon") from None
    except AuthlibBaseError as error:
        raise RefusalError(f"'token_url' gave no token: {error}", "next_run") from None
    except (requests.RequestException, ValueError, KeyError, TypeError):
        raise RefusalError(
            "'token_url' did not answer with a token. Check that address", "next_run"
        ) from None
