"""Signed-in pages, and what the tests ask of any page."""

from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from nearwatch.api.app import CONSOLE
from tests.services import missing

AXE = Path(CONSOLE.parent, "node_modules", "axe-core", "axe.min.js")
DESK = {"viewport": {"width": 1200, "height": 600}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=throw(1)><b>x</b>"
PATIENCE = 120_000  # milliseconds

expect.set_options(timeout=PATIENCE)

_NO_WEBGL = """
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, ...more) {
    return kind === "2d" ? getContext.call(this, kind, ...more) : null;
  };
"""
_SERIOUS = """async (options) => (await axe.run({ ...options, resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`))"""


class Screens:
    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self.faults = []

    def open(self, address, device=DESK, webgl=False, also=None):
        """WebGL is emulated at great cost, so only tests of the map have it. `also` is a host it may call."""
        context = self._browser.new_context(**device, reduced_motion="reduce")
        self._contexts.append(context)
        context.set_default_timeout(PATIENCE)
        if not webgl:
            context.add_init_script(_NO_WEBGL)
        hosts = {urlsplit(address).netloc, also, ""}  # data: and blob: have none
        context.on("request", lambda r: urlsplit(r.url).netloc in hosts or self.faults.append(r.url))
        context.on("weberror", lambda failure: self.faults.append(failure.error.stack))
        context.on("console", lambda message: self._note(message, webgl))
        page = context.new_page()
        page.goto(address)
        return page

    def _note(self, message, webgl):
        # Tests cause refusals, and check what the page makes of them.
        refusal = message.text.startswith(("Failed to load resource", "Access to fetch"))
        if message.type == "error" and not refusal and (webgl or "webgl" not in message.text.lower()):
            self.faults.append(message.text)

    def close(self):
        for context in self._contexts:
            context.close()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def rows(page):
    return page.locator(".list .row")


def details(page):
    return page.locator(".detail")


def submit(page, action, **fields):
    """Fill in the open dialog by its fields' names, send it, and wait for it to close."""
    dialog = page.get_by_role("dialog")
    for name, text in fields.items():
        dialog.locator(f"[name={name}]").fill(text)
    button(dialog, action).click()
    expect(dialog).to_have_count(0)


def settled(page):
    expect(page.locator('main [aria-busy="true"], main .none:text-is("Loading…")')).to_have_count(0)
    expect(page.get_by_text("This cannot be shown")).to_have_count(0)


def visit(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.get_by_role("navigation").get_by_role("link", name=name)).to_have_attribute(
        "aria-current", "page"
    )
    settled(page)


def assert_markup_is_text(page, within):
    expect(within).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def assert_accessible(page):
    """No serious axe-core finding in either theme, and nothing wider than the screen."""
    if not page.evaluate("'axe' in window"):
        if not AXE.is_file():
            missing("axe-core is not installed: run `npm install` in nearwatch/console")
        page.evaluate(AXE.read_text())
    settled(page)
    for theme, options in (("dark", {}), ("light", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        page.emulate_media(color_scheme=theme)
        expect(page.locator("html")).to_have_attribute("data-theme", theme)
        assert page.evaluate(_SERIOUS, options) == [], f"{page.url}, {theme}"
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
