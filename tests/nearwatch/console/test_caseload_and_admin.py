"""An officer on a phone, and an admin at a desk."""

import re

from playwright.sync_api import expect

from tests.alerts.delivery.receivers import webhook
from tests.nearwatch.api.serving import incident, lines, serving
from tests.nearwatch.console.screens import (
    MARKUP,
    PHONE,
    assert_accessible,
    assert_markup_is_text,
    button,
    details,
    rows,
    submit,
    visit,
)
from tests.streams.supervision.desk import SETTLED, as_json, enrolled, event, missed, model

PASSWORD = "a long enough password"


def test_an_officer_on_a_phone_is_told_of_a_rise_sees_why_and_overrides(screens, api):
    api.client("admin").post("/api/risk/model", json={"model": as_json(model())}).raise_for_status()
    people = [enrolled("a"), enrolled("b/2", attributes=SETTLED | {"name": MARKUP})]
    api.send(as_json([*people, enrolled("other", officer="unit-2")]), "supervision")
    page = screens.open(api.link("officer", officer="unit-1"), PHONE)
    expect(rows(page)).to_have_text([re.compile("^a.*12%"), re.compile("b/2.*12%")])
    button(page, "Mark all as seen").tap()
    expect(page.get_by_role("img", name="Changed")).to_have_count(0)

    api.send(as_json(missed(1, 2, 3, person="b/2")), "supervision")
    expect(rows(page)).to_have_text([re.compile("High.*b/2.*60%▲ 48"), re.compile("^a.*12%$")])
    expect(page.get_by_role("link", name="Notifications")).to_have_text("Notifications1")
    rows(page).first.tap()
    assert_markup_is_text(page, details(page).get_by_role("heading", level=2))
    expect(details(page).locator(".reasons li").first).to_contain_text(re.compile("Missed.*: 3raises"))
    expect(details(page).locator(".timeline .badge")).to_have_text(["New"] * 3)
    expect(details(page)).to_contain_text("never grounds for a sanction")
    assert_accessible(page)

    button(page, "Acknowledge").tap()
    expect(page.get_by_role("link", name="Notifications")).to_have_text("Notifications")
    button(page, "Override").tap()
    page.get_by_label("Needs less attention").check()
    submit(page, "Record", reason=MARKUP)
    assert_markup_is_text(page, details(page).locator("blockquote"))

    api.send(as_json([event("t", 4, "transferred", "b/2", officer="unit-2")]), "supervision")
    expect(details(page)).to_contain_text("no such person among those you may see")
    page.get_by_role("link", name="Close").tap()
    expect(rows(page)).to_have_text([re.compile("^a")])


def test_an_admin_signs_in_and_runs_users_delivery_and_the_model(screens, tmp_path):
    with (
        webhook() as hook,
        serving(tmp_path, {"alerting.receivers.desk": {"type": "webhook", "url": hook.url}}) as api,
    ):
        api.user("admin", name="root", password=PASSWORD)
        api.client("ingest").post("/api/incidents", content=lines([incident("i"), {"id": MARKUP}]))
        page = screens.open(f"{api.url}/#/admin/users")
        page.get_by_label("Name").fill("root")
        page.get_by_label("Password").fill("not the password")
        button(page, "Sign in").click()
        expect(page.get_by_role("alert")).to_contain_text("password")
        assert_accessible(page)
        page.get_by_label("Password").fill(PASSWORD)
        button(page, "Sign in").click()

        button(page, "Add a user").click()
        submit(page, "Add user", name="kim", jurisdictions="north")
        button(page, "Manage kim").click()
        button(page, "Make a sign-in link").click()
        (newcomer := api.stranger()).get(page.get_by_label("Link", exact=True).input_value())
        assert newcomer.get("/api/session").json()["user"]["jurisdictions"] == ["north"]
        button(page, "Close").click()

        visit(page, "Routes")
        button(page, "Add a route").click()
        page.get_by_label("Critical").check()
        page.get_by_role("group", name="Send to").get_by_label("desk").check()
        assert_accessible(page)
        submit(page, "Save")
        expect(page.get_by_role("row").last).to_contain_text("Criticaldesk")

        visit(page, "Delivery")
        hook.status = 500
        button(page, "Send a test").click()
        expect(page.get_by_role("row").last).to_contain_text(re.compile("Failing.*500"))

        visit(page, "Silences")
        button(page, "New silence").click()
        submit(page, "Silence", categories="theft", reason=MARKUP)
        assert_markup_is_text(page, page.get_by_role("row").last)
        button(page, "Lift").click()
        expect(page.get_by_text("Lifted by root")).to_be_visible()

        visit(page, "Risk model")
        button(page, "Activate a model").click()
        page.locator("[name=model]").select_option("paper-2018-2022")
        submit(page, "Activate")
        expect(page.get_by_role("group", name="Activations")).to_contain_text("paper-2018-2022")

        visit(page, "Rejected events")
        assert_markup_is_text(page, page.get_by_role("row").last)
        expect(page.get_by_role("row").last).to_contain_text("time is missing")

        visit(page, "Audit log")
        page.get_by_label("Action").fill("user.add")
        button(page, "Search").click()
        expect(page.locator("tbody tr")).to_have_text([re.compile("root.*user.add.*kim")])
        assert_accessible(page)

        button(page, "Account: root").click()
        button(page, "Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
