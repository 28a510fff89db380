"""The console's page, in real headless Chromium."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from ros_tools import assert_still, wait_for_state

from promptdt_ros.experiments.browser import LAPTOP, chromium, printed_address
from promptdt_ros.msg import Prompt
from promptdt_ros.nodes.common import LATCHED
from promptdt_ros.sim.keypad import CENTRES
from promptdt_ros.srv import LoadDemo

pytestmark = pytest.mark.skipif(
    not shutil.which("chromium"), reason="needs a browser: apt install chromium"
)
expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens the running graph's console. It may throw no error, and load nothing from elsewhere."""
    faults = []

    def open_(client, viewport=LAPTOP):
        address = printed_address(client, tmp_path / "graph.log")
        page = browser.new_page(viewport=viewport)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto(address)
        expect(page.locator("#tool")).not_to_be_empty()
        return page

    yield open_
    for context in browser.contexts:
        context.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def wait_for_tool(page, condition):
    """`condition` is JavaScript, about the x, y and z that the page shows."""
    shown = "document.getElementById('tool').textContent.split('  ').map(Number)"
    page.wait_for_function(f"() => {{ const [x, y, z] = {shown}; return {condition} }}", polling=50)


def drag_over(page, x, y):
    z = float(page.inner_text("#tool").split()[2])
    project = "async (point) => (await import('./camera.js')).project(point)"
    (across, down), view = page.evaluate(project, [x, y, z]), page.locator("#view").bounding_box()
    page.hover("#ring")
    page.mouse.down()
    page.mouse.move(view["x"] + across, view["y"] + down)
    wait_for_tool(page, f"Math.hypot(x - {x}, y - {y}) < 0.005")
    page.mouse.up()


def test_a_key_taught_through_the_page_is_pressed_by_the_policy(start_graph, open_page):
    _, client = start_graph(console=True)
    page = open_page(client)
    pressed, notice = page.locator("#pressed"), page.locator("#notice")
    page.get_by_label("Speed").fill("15")
    page.get_by_label("Demo name").fill("my nine")
    button(page, "Record").click()
    expect(page.locator("#hint")).to_contain_text("recording my nine")
    drag_over(page, *CENTRES["9"].tolist())
    button(page, "−z").hover()
    page.mouse.down()
    expect(pressed).to_have_text("9")
    page.mouse.up()
    page.keyboard.down("e")
    wait_for_tool(page, "z > 0.125")
    page.keyboard.up("e")
    button(page, "Save").click()
    expect(button(page, "my nine")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#drawing .presses")).to_have_count(1)
    assert page.locator("#drawing .keyframes").count() >= 3

    button(page, "Reset sim").click()
    expect(pressed).to_be_empty()
    button(page, "Run").click()
    expect(notice).to_contain_text("finished")
    expect(pressed).to_have_text("9")
    client.wait(lambda: client.pressed == "99", "the taught press and the policy's")
    expect(page.locator("#latency path.policy")).to_have_attribute("d", re.compile("M"))


def test_two_tabs_do_not_fight_and_a_closed_one_lets_go(start_graph, open_page):
    _, client = start_graph(console=True, model="none")
    small = {"width": 700, "height": 800}
    first, second = open_page(client, small), open_page(client, small)
    first.get_by_label("Speed").fill("1")
    first.keyboard.down("e")
    expect(second.locator("#reason")).to_have_text("another tab has control")
    expect(button(second, "−z")).to_be_disabled()

    # The tab that only watches can stop the arm, and a key that is still down does not restart it.
    second.keyboard.press("Escape")
    expect(first.locator("#banner")).to_contain_text("stopped estop")
    button(first, "Clear stop").click()
    expect(first.locator("#state")).to_have_text("idle")
    assert_still(client)

    first.keyboard.up("e")
    first.keyboard.down("e")
    wait_for_state(client, "teleop")
    first.close()
    expect(button(second, "−z")).to_be_enabled()
    wait_for_state(client, "idle")
    assert_still(client)


def test_names_stay_text_and_another_origin_gets_nothing(start_graph, open_page, tmp_path):
    _, client = start_graph(console=True, without=["policy"], ready=False)
    page = open_page(client)
    page.get_by_label("Demo name").fill(MARKUP)
    button(page, "Record").click()
    expect(page.locator("#notice")).to_contain_text(f"'{MARKUP}' cannot be a demo's name")
    # Any node can publish a prompt, under any name.
    prompt = client.call(LoadDemo, "prompt_manager/load", name="key_7").prompt
    expect(page.locator("#chosen")).to_contain_text("key_7")
    prompt.name = MARKUP
    client.publisher(Prompt, "prompt", LATCHED).publish(prompt)
    expect(page.locator("#chosen")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0

    console = page.url
    (tmp_path / "index.html").write_text(f'<iframe src="{console}"></iframe>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    connects = """(url) => new Promise((resolve) => Object.assign(
        new WebSocket(url), { onopen: () => resolve(true), onerror: () => resolve(false) }))"""
    socket = console.replace("http", "ws") + "socket"
    assert page.evaluate(connects, socket)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        visitor = page.context.browser.new_page()
        visitor.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    assert not visitor.evaluate(connects, socket)
    assert visitor.frames[1].locator("#stop").count() == 0


def test_hardware_is_armed_from_the_page_and_drawn_from_its_chain(
    start_graph, open_page, write_profile
):
    """The simulator alone plays the arm's driver."""
    _, driver = start_graph(without=["guard", "prompt_manager", "policy"], ready=False)
    names = driver.node.get_namespace()
    profile = write_profile(
        f"joint_states: {names}/joint_states\n"
        f"command: {{type: velocity, topic: {names}/commands}}\n"
        "limits: {workspace: {min: [-0.5, -0.6, 0.09], max: [0.8, 0.6, 1.0]}}",
        extends="jaco2",
    )
    _, client = start_graph("hardware", profile=profile, console=True)
    page, height = open_page(client), client.tool[2]
    expect(page.locator("#state")).to_have_text("disarmed")
    expect(button(page, "+z")).to_be_disabled()
    expect(button(page, "Reset sim")).to_be_hidden()
    button(page, "Arm").click()
    button(page, "Record").click()
    expect(page.locator("#hint")).to_contain_text("recording demo_1")
    page.hover("#knob text")
    page.mouse.down()
    page.mouse.move(400, 0)
    wait_for_tool(page, f"z > {height + 0.015}")
    page.mouse.up()
    button(page, "Save").click()
    button(page, "Go to start").click()
    expect(page.locator("#notice")).to_contain_text("at the start pose of 'demo_1'")
    wait_for_tool(page, f"Math.abs(z - {height}) < 0.005")
    button(page, "Disarm").click()
    wait_for_state(client, "disarmed")
