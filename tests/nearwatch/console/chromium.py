"""Debian's Chromium, with software WebGL and no way to reach another host."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.services import program

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # Only the map needs the emulated graphics card, which is slow at everything else.
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    # Each window would start a process for its address bar, which costs more than the console does.
    # This takes the place of Playwright's own list, of which the last four matter here.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "MediaRouter,Translate,OptimizationHints,PaintHolding",
]


@contextmanager
def chromium():
    path = program("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser
