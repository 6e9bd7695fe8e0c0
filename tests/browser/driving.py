"""Driving Streamlit from Playwright."""

# Notes whether the page is waiting for an answer, and when it last heard or said anything.
WATCH_SOCKET = """
window.lastTraffic = Date.now();
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  const heard = () => { window.awaited = false; window.lastTraffic = Date.now(); };
  if (!this.watched) this.addEventListener("message", heard);
  this.watched = window.awaited = true;
  window.lastTraffic = Date.now();
  return send.call(this, data);
};
"""
_SETTLED = """(since) => {
  const app = document.querySelector('[data-testid="stApp"]');
  return app?.dataset.testScriptState === "notRunning" && window.awaited === false
    && Date.now() - Math.max(window.lastTraffic, since) > 200
    && !document.querySelector('[data-testid="stSkeleton"], [data-testid="stAppSkeleton"]');
}"""


def settle(page):
    """Wait until the rerun that the last action caused has ended and is drawn. Fails on an exception."""
    page.wait_for_function(_SETTLED, arg=page.evaluate("Date.now()"), polling=30)
    assert not page.get_by_test_id("stException").count(), (
        "the page raised an exception: see the server's log"
    )
    return page


def set_password(page, password="four unrelated words"):
    """Fill in the page that a one-time link opens."""
    page.get_by_label("Password, at least").fill(password)
    page.get_by_label("The same again").fill(password)
    page.get_by_role("button", name="Set password").click()
    page.wait_for_selector('[data-testid="stApp"]')
    return settle(page)
