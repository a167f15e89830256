import shutil

import pytest

from silstm.runtime.explanations.calls import origins
from silstm.types import Intent, Slot, Turn

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

pytestmark = pytest.mark.slow

ROUTE = "导航去机场"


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


def send(page, text):
    page.get_by_label("A turn").fill(text)
    page.get_by_label("A turn").press("Enter")


def say(page, text):
    count = page.locator(".turn").count()
    send(page, text)
    expect(page.locator(".turn")).to_have_count(count + 1)
    expect(page.locator(".turn .said").first).to_have_text(text)
    expect(page.get_by_label("A turn")).to_have_value("")
    return page.locator(".turn").first


def test_the_playground_shows_slots_and_the_memory(page, server):
    page.goto(server.url)
    expect(page.locator("#about")).to_be_visible()
    turn = say(page, "🚗导航去机场")
    expect(turn.locator(".said mark")).to_have_text("机场")
    expect(turn.locator(".verdict")).to_contain_text("Answered by the model")
    expect(page.locator("#remembered")).to_have_text("navigation.navigation")
    expect(say(page, "取消").locator(".intent")).to_contain_text("navigation.cancel_navigation")
    assert say(page, "播放<b>a</b><img src=x>").locator(".said b, img").count() == 0
    expect(page.locator("#notice")).to_be_hidden()


def answer_with(page, turn):
    answer = turn.to_dict() | {"session": {"turns": 1, "state": None, "thesauri": {}}}
    page.route("**/v1/parse", lambda route: route.fulfill(json=answer))


def test_an_example_plays_its_whole_conversation(page, server):
    examples = [{"title": "A follow-up", "turns": [ROUTE, "取消"]}]
    page.route("**/v1/examples", lambda route: route.fulfill(json=examples))
    page.goto(server.url)
    page.get_by_role("button", name="A follow-up").click()
    expect(page.locator(".turn .said")).to_have_text(["取消", ROUTE])
    expect(page.locator(".turn .intent").first).to_contain_text("cancel_navigation")


def test_each_argument_shows_where_it_came_from(page, server):
    request = Intent("open", 0.9, 0, 5, (Slot("position", "副驾", "副驾", 0, 2),), replaces=True)
    request.arguments = {"position": "副驾", "target": "<i>", "area": "车", "level": 9}
    request.carried, request.defaulted = ("target",), ("area",)
    request.missing, request.invalid = ("mode",), ("level",)
    request.excluded = (Slot("tag", "英文", "英文", 3, 5),)
    answer_with(page, Turn("副驾也打开", (request,), request.slots))
    page.goto(server.url)
    card = say(page, "副驾也打开")
    shown = card.locator(".slots .notes span:first-child")
    assert shown.evaluate_all("all => all.map(each => each.className.slice(5))") == [
        *origins(request).values()
    ]
    expect(card.locator(".slots b")).to_have_text(["副驾", "<i>", "车", "9"])
    expect(card.locator(".remarks")).to_have_text(
        "Replaces the last request. Excluded: tag=英文. Missing: mode. Invalid: level. "
        "It gives no tool call."
    )


def test_each_request_of_a_turn_has_its_own_stretch_slots_and_source(page, server):
    slots = Slot("device", "空调", "空调", 3, 5), Slot("device", "天窗", "天窗", 7, 9, role="top")
    intents = Intent("open", 0.9, 0, 5, slots[:1]), Intent("open", 0.8, 5, 9, slots[1:])
    intents[1].source = "rule"
    turn = Turn("🚗打开空调打开天窗", intents, slots, parse_confidence=0.72)
    answer_with(page, turn)
    page.goto(server.url)
    card = say(page, turn.text)
    expect(card.locator(".request .said")).to_have_text(["🚗打开空调", "打开天窗"])
    expect(card.locator(".request .intent")).to_have_text(["open 90%", "open 80%"])
    expect(card.locator(".request").last.locator(".value")).to_have_text("天窗")
    expect(card.locator(".source")).to_have_text(["by the model", "by a rule"])
    expect(card.locator(".verdict")).to_contain_text("Answered by the model and a rule · 72%")


def test_the_list_box_shows_what_is_in_use(page, server):
    page.goto(server.url)
    entries, in_use = page.get_by_label("Entries"), page.locator("#in-use")
    entries.fill("曾小满，林小舟, 王姐、李雷\n\n")
    expect(in_use).to_have_text("In use: contact_name (4)")
    expect(say(page, "打电话给增小满").locator(".value")).to_have_text("增小满 → 曾小满")
    page.get_by_label("Slot", exact=True).select_option("song")
    expect(entries).to_have_value("")
    page.get_by_label("Slot", exact=True).select_option(label="contact_name (4)")
    entries.fill("")
    expect(say(page, "打电话给增小满").locator(".value")).to_have_text("增小满")

    entries.fill("Li Lei")
    expect(page.locator("#hint")).to_be_hidden()
    entries.fill("曾小满 林小舟")
    expect(page.locator("#hint")).to_contain_text("“曾小满 林小舟” is one entry")


def test_turns_lists_and_memory_outlast_back_and_reload(page, server):
    page.route("**/docs", lambda route: route.fulfill(body="API"))
    page.goto(server.url)
    page.get_by_label("Entries").fill("曾小满")
    say(page, ROUTE)
    page.get_by_role("link", name="API").click()
    page.wait_for_url("**/docs")
    page.go_back()
    expect(say(page, "取消").locator(".intent")).to_contain_text("cancel_navigation")
    page.reload()
    expect(page.locator(".turn .said")).to_have_text(["取消", ROUTE])
    page.get_by_text("Why?").first.click()
    expect(page.locator(".why").first).to_contain_text("After navigation.navigation")
    expect(page.get_by_label("Entries")).to_have_value("曾小满")
    expect(say(page, "打电话给曾小满").locator(".listed")).to_be_visible()


def test_turns_typed_during_a_slow_answer_stay_apart_and_none_is_lost(page, server):
    held = []
    page.route(
        "**/v1/parse", lambda route: held.append(route) if is_first(route) else route.continue_()
    )

    def is_first(route):
        return not held and "session_id" in route.request.post_data_json

    page.goto(server.url)
    with page.expect_request(lambda request: "session_id" in (request.post_data or "")):
        send(page, ROUTE)
    page.keyboard.insert_text("下一首")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("打电")
    expect(page.locator(".waiting .said")).to_have_text(["下一首", ROUTE])
    held[0].abort()
    page.get_by_role("button", name="Send again").click()
    expect(page.locator(".turn .said")).to_have_text([ROUTE, "下一首"])
    expect(page.get_by_label("A turn")).to_have_value("打电")


def test_a_new_session_leaves_nothing_behind(page, server):
    page.goto(server.url)
    page.get_by_label("Entries").fill("曾小满")
    say(page, ROUTE)
    page.get_by_label("A turn").fill(ROUTE)
    expect(page.locator("#preview")).to_contain_text("navigation.navigation")
    page.get_by_role("button", name="New session").click()
    expect(page.locator("#remembered")).to_have_text("none")
    expect(page.locator("#preview")).to_be_empty()
    expect(page.get_by_label("Entries")).to_have_value("")
    assert say(page, "打电话给曾小满").locator(".listed").count() == 0
    expect(page.locator("#notice")).to_be_hidden()


def test_the_page_restores_a_session_after_a_restart_and_an_expiry(page, start, wait):
    def cancel_is_understood():
        expect(say(page, "取消").locator(".intent")).to_contain_text("navigation.cancel_navigation")
        expect(page.locator("#notice")).to_contain_text("restored")

    server = start()
    page.goto(server.url)
    page.get_by_label("Entries").fill("曾小满")
    say(page, ROUTE)
    server.process.terminate()
    server.process.wait()
    send(page, "取消")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_label("A turn")).to_have_value("取消")

    server = start("--port", server.url.rpartition(":")[2], "--session-ttl", 1)
    cancel_is_understood()
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(say(page, "打电话给曾小满").locator(".listed")).to_be_visible()
    say(page, ROUTE)
    wait(lambda: "\nsilstm_sessions 0.0" in server.http.get("/metrics").text)
    cancel_is_understood()


@pytest.mark.parametrize(
    ("text", "proxy", "message"),
    [
        (ROUTE, lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), "502"),
        (ROUTE, lambda route: route.fulfill(body="<h1>Sign in</h1>"), "not from the server"),
        (ROUTE, lambda route: None, "did not answer in 10 seconds"),
        ("字" * 600, lambda route: route.continue_(), "600 characters"),
    ],
    ids=["proxy", "portal", "hung", "long"],
)
def test_a_failed_send_says_why_and_keeps_the_text(page, server, text, proxy, message):
    page.route("**/v1/parse", proxy)
    page.goto(server.url)
    send(page, text)
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.get_by_label("A turn")).to_have_value(text)
    page.unroute_all(behavior="ignoreErrors")


def test_enter_during_composition_sends_nothing(page, server):
    page.goto(server.url)
    box, keyboard = page.get_by_label("A turn"), page.context.new_cdp_session(page)
    box.focus()
    keyboard.send(
        "Input.imeSetComposition", {"text": "dao", "selectionStart": 3, "selectionEnd": 3}
    )
    page.keyboard.press("Enter")
    keyboard.send("Input.insertText", {"text": ROUTE})
    page.keyboard.press("Enter")
    expect(page.locator(".turn .said")).to_have_text([ROUTE])


def test_a_click_on_parse_sends_nothing_half_typed(page, server):
    page.goto(server.url)
    box, keyboard = page.get_by_label("A turn"), page.context.new_cdp_session(page)
    box.fill("导航去")
    spelling = {"text": "xi'hu", "selectionStart": 5, "selectionEnd": 5}
    keyboard.send("Input.imeSetComposition", spelling)
    page.get_by_role("button", name="Parse").click()
    expect(page.locator("#notice")).to_contain_text("“xi'hu” was still being typed")
    keyboard.send("Input.imeSetComposition", spelling)
    keyboard.send("Input.insertText", {"text": "西湖"})
    page.get_by_role("button", name="Parse").click()
    expect(page.locator("#turns .said")).to_have_text(["导航去西湖"])


def test_why_keeps_unused_matches_apart_and_says_what_its_figures_mean(page, server):
    def explain(route):
        explanation = route.fetch().json()
        unused = {"slot": "destination", "text": "青花", "value": "清华大学"}
        explanation["matches"].append(unused | {"exact": False, "used": False})
        route.fulfill(json=explanation)

    page.route("**/v1/explain", explain)
    page.goto(server.url)
    turn = say(page, "播放青花词然后导航去机场")
    turn.get_by_text("Why?").click()
    why = turn.locator(".why")
    expect(why.locator("dt:text('not used') + dd")).to_contain_text("青花 sounds like 清华大学")
    expect(why.locator("dt:text('entries used') + dd")).to_contain_text("青花词 → 青花瓷")
    expect(why).not_to_contain_text("→ 清华大学")
    expect(why).to_contain_text("Blue words speak for music.play")
    expect(why.locator("dt:text('Earlier turns') + dd")).to_have_text("None")
    expect(why.locator("dt:text('Context') + dd")).to_contain_text("after the request before it")


def test_every_way_to_give_the_token_works_or_says_why_not(page, start):
    url = start("--token", "芝麻 sesame").url
    page.goto(url)
    expect(page.get_by_role("alert")).to_have_text("This server needs its token.")
    page.get_by_label("Token").fill("barley")
    page.get_by_role("button", name="Use token").click()
    expect(page.get_by_role("alert")).to_have_text("The server refused this token.")
    page.get_by_label("Token").fill("芝麻 sesame")
    say(page, ROUTE)
    expect(page.locator("#intents")).to_contain_text("music.play")
    expect(page.get_by_label("Token")).to_be_hidden()

    page.goto(f"{url}/?token=芝麻%20sesame")
    say(page, ROUTE)
    assert page.url == f"{url}/"
    page.goto(f"{url}/?token=barley")
    expect(page.get_by_role("alert")).to_have_text("The server refused this token.")


def test_the_playground_draws_a_dgms_relevance(page, start, small_dgm):
    page.goto(start("--model", small_dgm).url)
    cells = say(page, "打开空调").locator(".relevance tr").first.locator("td")
    expect(cells).to_have_text(list("打开空调"))


def test_the_api_pages_need_no_other_host(page, server):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/v1/parse", exact=True).last.click()
    expect(page.locator(".opblock-body")).to_contain_text("car-17")


def test_the_playground_explains_a_turn_with_the_memory_that_it_had(page, start, car_rules):
    page.goto(start("--rules", car_rules).url)
    turn = say(page, "打开副驾车窗")
    expect(turn.locator(".verdict")).to_contain_text("Answered by a rule")
    turn.get_by_text("Why?").click()
    expect(turn.locator(".why")).to_contain_text("car_rules.yaml, line 5")
    for text in (ROUTE, "取消", "我想听周杰伦的青花词"):
        say(page, text)
    turn = page.locator(".turn").nth(1)
    turn.get_by_text("Why?").click()
    expect(turn.locator(".why")).to_contain_text("After navigation.navigation")
    expect(turn.locator(".why .word")).to_contain_text("取消")
