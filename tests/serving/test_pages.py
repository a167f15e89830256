import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield driver.chromium.launch(executable_path=chromium, args=[offline])


@pytest.fixture
def page(browser):
    """A page that must raise no error, and ask no other host for anything."""
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "data:"))] == []


def say(page, text):
    page.get_by_label("A turn").fill(text)
    page.get_by_label("A turn").press("Enter")
    expect(page.locator(".turn .said").first).to_have_text(text)
    return page.locator(".turn").first


def test_the_playground_shows_slots_corrections_and_the_memory(page, server):
    page.goto(server.url)
    turn = say(page, "🚗导航去机场")
    expect(turn.locator(".said mark")).to_have_text("机场")
    expect(page.locator("#remembered")).to_have_text("navigation.navigation")
    expect(say(page, "取消").locator(".intent")).to_contain_text("navigation.cancel_navigation")

    page.get_by_label("Slot", exact=True).select_option("contact_name")
    page.get_by_label("Entries").fill("曾小满\n")
    turn = say(page, "打电话给增小满")
    expect(turn.locator(".value")).to_have_text("增小满 → 曾小满")
    expect(turn.locator(".candidate")).to_contain_text("曾小满")

    assert say(page, "播放<b>a</b><img src=x>").locator(".said b, img").count() == 0
    page.get_by_label("A turn").fill("导航去机场")
    expect(page.locator("#preview")).to_contain_text("navigation.navigation")
    page.get_by_role("button", name="New session").click()
    expect(page.locator("#remembered")).to_have_text("none")


def test_the_playground_asks_for_the_token_and_draws_a_dgms_relevance(page, start, small_dgm):
    page.goto(start("--model", small_dgm, "--token", "sesame").url)
    page.get_by_label("Token").fill("sesame")
    page.get_by_role("button", name="Use token").click()
    cells = say(page, "打开空调").locator(".relevance tr").first.locator("td")
    expect(cells).to_have_text(list("打开空调"))


def test_the_api_pages_need_no_other_host(page, server):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/v1/parse", exact=True).last.click()
    expect(page.locator(".opblock-body")).to_contain_text("car-17")
