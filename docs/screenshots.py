"""Take the manual's pictures from the demo: `python -m docs.screenshots`. Needs Chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from harness.servers import Server
from tests.browser.driving import WATCH_SOCKET, settle

IMAGES = Path(__file__).with_name("images")


def enter(browser, url, role, height):
    page = browser.new_page(viewport={"width": 1400, "height": height})
    page.add_init_script(WATCH_SOCKET)
    page.goto(url)
    page.get_by_role("button", name=f"Enter as {role}").click()
    page.wait_for_selector('[data-testid="stApp"]')
    return settle(page)


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server.start(Path(folder), command="demo")
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            advisor = enter(browser, server.url, "an advisor", 720)
            advisor.locator("li.student").first.wait_for()
            expect(advisor.get_by_test_id("stProgress")).to_have_count(0, timeout=60_000)
            settle(advisor).screenshot(path=IMAGES / "caseload.png")
            student = enter(browser, server.url, "a student", 1120)
            student.screenshot(path=IMAGES / "plan.png")
            student.set_viewport_size({"width": 1400, "height": 1500})
            student.get_by_role("link", name="Roadmaps").click()
            settle(student).get_by_label("Target GPA").fill("3.3")
            student.keyboard.press("Enter")
            # From the page's title to the end of the tree.
            end = settle(student).get_by_role("button", name="Save SVG").bounding_box()
            area = {"x": 320, "y": 64, "width": 1060, "height": end["y"] + end["height"] - 44}
            student.screenshot(path=IMAGES / "roadmap.png", clip=area)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
