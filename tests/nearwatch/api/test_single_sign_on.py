import pytest
from joserfc.jwk import ECKey

from tests.nearwatch.api.identity_provider import CLIENT, SECRET, identity_provider
from tests.nearwatch.api.serving import serving

ANN = {"sub": "1001", "email": "Ann@police.example", "email_verified": True}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with identity_provider() as provider:
        oidc = {"issuer": provider.issuer, "client_id": CLIENT, "client_secret": SECRET}
        with serving(tmp_path_factory.mktemp("data"), {"server.oidc": oidc}) as api:
            api.user("operator", name="ann@police.example")
            api.service.accounts.check_subject("ann@police.example", f"{provider.issuer} 1001")
            yield api, provider


@pytest.fixture
def flow(running):
    api, provider = running
    provider.claims, provider.signer = ANN, provider.key
    return api, provider


def way_back(browser):
    """Go to the provider, and give the address to which it sends the browser back."""
    return browser.get(browser.get("/sign-in/oidc").headers["Location"]).headers["Location"]


def outcome(browser, address):
    return browser.get(address).headers["Location"], browser.get("/api/session").status_code


def test_the_provider_says_who_and_the_account_says_what(flow):
    api, provider = flow
    provider.claims = ANN | {"role": "admin"}
    browser = api.stranger()
    assert browser.get("/sign-in/options").json()["oidc"]
    assert outcome(browser, way_back(browser)) == ("/", 200)
    assert browser.get("/api/session").json()["user"]["role"] == "operator"


def test_nobody_makes_themselves_a_way_round_the_provider(flow):
    browser = flow[0].browser("operator")
    assert not browser.get("/api/session").json()["may_set_password"]
    assert (
        browser.put("/api/session/password", json={"password": "a way in after I leave"}).status_code == 403
    )


@pytest.mark.parametrize(
    ("claims", "problem"),
    [
        ({"aud": "another-application"}, "provider"),
        ({"iss": "https://elsewhere.example"}, "provider"),
        ({"nonce": "another"}, "provider"),
        ({"exp": 1_000_000_000}, "provider"),
        ({"email_verified": False}, "provider"),
        ({"email": None}, "provider"),
        ({"email": "stranger@police.example"}, "no-account"),
        ({"sub": "2002"}, "no-account"),
    ],
)
def test_a_token_that_is_not_right_opens_nothing(flow, claims, problem):
    api, provider = flow
    provider.claims = ANN | claims
    browser = api.stranger()
    assert outcome(browser, way_back(browser)) == (f"/?problem={problem}", 401)


def test_a_token_signed_with_another_key_opens_nothing(flow):
    api, provider = flow
    provider.signer = ECKey.generate_key("P-256", {"kid": "one"})
    browser = api.stranger()
    assert outcome(browser, way_back(browser)) == ("/?problem=provider", 401)


def test_the_way_back_works_only_in_the_browser_that_set_out(flow):
    api, _ = flow
    fresh, busy = api.stranger(), api.stranger()
    way_back(busy)
    address = way_back(api.stranger())
    assert outcome(fresh, address) == outcome(busy, address) == ("/?problem=provider", 401)


def test_a_provider_that_is_down_leaves_the_other_ways_in(tmp_path):
    with identity_provider() as provider:
        oidc = {"issuer": provider.issuer, "client_id": CLIENT}
    with serving(tmp_path, {"server.oidc": oidc}) as api:
        assert outcome(api.stranger(), "/sign-in/oidc") == ("/?problem=provider", 401)
        assert api.browser("admin").get("/api/session").status_code == 200
