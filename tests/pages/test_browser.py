import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('main *')]
    .filter(e => e.getClientRects().length && [...e.childNodes].some(n => n.data?.trim()))
    .map(e => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1)))"""
TEXT_OFF_ITS_CARD = """() => [...document.querySelectorAll('#map text')].filter(text => {
    let card = text;
    while (!card.getAttribute('stroke')) card = card.previousElementSibling;
    const t = text.getBBox(), c = card.getBBox();
    return t.x < c.x || t.x + t.width > c.x + c.width;
}).map(text => text.textContent)"""

BROKEN_FIGURES = r"""() => [...document.querySelectorAll('td.right')].filter(cell => {
    if (!/^\S+$/.test(cell.firstChild?.data ?? '')) return false;
    const range = document.createRange();
    range.selectNode(cell.firstChild);
    return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
}).map(cell => cell.textContent)"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.parametrize("name", ["classification", "long_names", "korean", "ten_classes"])
def test_the_page_reads_well_and_fetches_nothing(name, width, browser, built):
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(built(name).html())
    assert [url for url in requests if not url.startswith("data:")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(SMALLEST_TEXT) >= 10.3
    assert page.evaluate(TEXT_OFF_ITS_CARD) == []
    assert page.evaluate(BROKEN_FIGURES) == []
    violations = Axe().run(page).response["violations"]
    serious = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"][:200]) for v in serious] == []
    page.close()
